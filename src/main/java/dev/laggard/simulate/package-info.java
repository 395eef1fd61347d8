/**
 * A model of synchronous training jobs and of the telemetry that they leave; docs/simulator.md is its manual.
 *
 * <p>A {@link dev.laggard.simulate.Scenario} describes a job. {@code Program} lists what each pipeline stage does in a
 * step, and {@code Training} plays those lists for every rank, which gives the true times of each NCCL call.
 * {@code LatencyFile}, {@code Tap} and {@code Agent} then report of the calls only what CoMMA, the tap and the agent
 * would. Nothing here uses the detector's code.
 */
package dev.laggard.simulate;
