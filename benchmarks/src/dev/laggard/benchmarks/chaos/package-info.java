/** The whole pipeline as real processes, which are killed at random while simulated jobs fail in known ways. */
package dev.laggard.benchmarks.chaos;
