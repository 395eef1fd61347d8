package dev.laggard.job.connect.kafka.internal.source;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What the fetching thread hands to the reader, in each partition's order. */
sealed interface Fetched {
    record Received(ConsumerRecord<byte[], byte[]> record) implements Fetched {}

    /** Read-only mode's tick: at {@code time} the partition was open and held nothing from {@code offset} on. */
    record CaughtUp(long time, long offset, long blockedMillis) implements Fetched {}

    /** The next message to read had already been deleted. */
    record Skipped() implements Fetched {}
}
