package dev.laggard.job.connect.kafka.internal.source;

import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.kafka.common.TopicPartition;

/**
 * A partition and how far it has been read, as checkpoints store it.
 *
 * @param offset of the next message, or {@link #EARLIEST} or {@link #LATEST}
 */
record TelemetrySplit(String topic, int number, long offset, PartitionClock.State clock) implements SourceSplit {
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
