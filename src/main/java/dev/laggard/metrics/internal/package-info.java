/** What the job's sinks tell the Prometheus series. Nothing here is promised to other programs. */
package dev.laggard.metrics.internal;
