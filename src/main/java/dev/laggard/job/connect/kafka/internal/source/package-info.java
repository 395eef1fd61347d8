/**
 * Reads telemetry from Kafka, with a clock for each partition. The enumerator finds partitions and assigns them as
 * splits, the split reader fetches them, and each partition's clock turns timestamps into watermarks and outages. The
 * field names of a split and of the enumerator's state are stored in savepoints.
 */
package dev.laggard.job.connect.kafka.internal.source;
