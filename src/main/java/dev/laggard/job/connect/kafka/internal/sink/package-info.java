/**
 * Sets up Flink's Kafka sink for entries and for dead letters.
 */
package dev.laggard.job.connect.kafka.internal.sink;
