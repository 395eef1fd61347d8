/**
 * Builds the graph that a job file describes, and runs it inside this process for {@code laggard run}.
 */
package dev.laggard.job.live;
