/**
 * The Pub/Sub source, and the sinks for Cloud Logging, Cloud Monitoring and Pub/Sub. Their clients, which know no
 * Flink, are in {@code transport.google}.
 */
package dev.laggard.job.connect.google;
