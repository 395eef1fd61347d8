/**
 * Turns each workload's status into Prometheus series, and serves them.
 */
package dev.laggard.metrics;
