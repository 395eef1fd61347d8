/**
 * What Kafka's sources and sinks share: reaching a cluster, and checking its topics.
 */
package dev.laggard.job.connect.kafka.internal;
