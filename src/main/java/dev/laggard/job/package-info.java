/**
 * The detector as a Flink job. {@link dev.laggard.job.DetectorGraph} is the one graph that every way of running it
 * shares. Its functions only load state, call the plain Java of {@code track} and {@code judge}, and set timers.
 */
package dev.laggard.job;
