package dev.laggard.job.connect.kafka.internal.source;

import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A partition and how far it has been read, as checkpoints store it.
 *
 * @param offset of the next message, or {@link #EARLIEST} or {@link #LATEST}
 * @param topicId of the topic that the offset is in; null until something is read, and in version 1
 */
record TelemetrySplit(
        String topic,
        int number,
        long offset,
        PartitionClock.State clock,
        @Nullable String topicId) implements SourceSplit {
    static final long EARLIEST = -2;
    static final long LATEST = -1;

    TopicPartition topicPartition() {
        return new TopicPartition(topic, number);
    }

    @Override
    public String splitId() {
        return topicPartition().toString();
    }
}
