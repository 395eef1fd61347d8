package dev.laggard.job.connect.kafka.internal.source;

import java.io.Serializable;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceEvent;

/** Tells a reader what the topics are now, and that it has every partition that it is to get for the present. */
record KnownTopics(Map<String, Topic> byName) implements SourceEvent {
    /**
     * @param id a topic that is deleted and created again gets a new one
     * @param shrank whether it has fewer partitions than it had, which proves the same to a split that holds no id
     */
    record Topic(String id, int partitions, boolean shrank) implements Serializable {}
}
