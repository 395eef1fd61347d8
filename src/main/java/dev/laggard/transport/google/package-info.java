/**
 * Clients of Pub/Sub, Cloud Logging and Cloud Monitoring, with their retries and limits. They know no Flink.
 */
package dev.laggard.transport.google;
