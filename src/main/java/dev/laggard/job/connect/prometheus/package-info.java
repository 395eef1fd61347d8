/**
 * The sink that serves each workload's gauges to Prometheus.
 */
package dev.laggard.job.connect.prometheus;
