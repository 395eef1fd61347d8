/**
 * Reduces one node's telemetry to a digest a second. It drops repeats and folds operations into running totals, so the
 * judge's work does not grow with a job's rate of calls. Plain Java, with the time passed in.
 */
package dev.laggard.track;
