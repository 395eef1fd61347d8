/** The accuracy scorecard: draws simulated jobs, has them judged, and holds the figures to the targets. */
package dev.laggard.benchmarks.accuracy;
