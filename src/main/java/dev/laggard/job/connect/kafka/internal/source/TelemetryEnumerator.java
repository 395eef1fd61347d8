package dev.laggard.job.connect.kafka.internal.source;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the topics' partitions and hands them to the readers. It waits out a broker's outage without failing. */
final class TelemetryEnumerator implements SplitEnumerator<TelemetrySplit, TelemetryEnumerator.EnumeratorState> {
    private static final Logger LOG = LoggerFactory.getLogger(TelemetryEnumerator.class);

    /** A producer that moves to a new partition is unheard until we find it, so this must be well under any timeout. */
    private static final long INTERVAL_MILLIS = 2_000;

    /**
     * What a checkpoint keeps.
     *
     * @param counts how many partitions each topic is known to have
     * @param waiting those that no reader has yet
     * @param ids of the topics that those counts are for; null in version 1
     */
    record EnumeratorState(
            Map<String, Integer> counts,
            List<TelemetrySplit> waiting,
            @Nullable Map<String, String> ids) {
        static final EnumeratorState NOTHING = new EnumeratorState(Map.of(), List.of(), Map.of());
    }

    private final SourceConfig config;
    private final SplitEnumeratorContext<TelemetrySplit> context;
    private final Admin admin;
    private final Map<String, Integer> counts;
    private final List<TelemetrySplit> waiting;
    private final Map<String, String> ids;
    private final Set<String> shrunk = new HashSet<>();
    private boolean looked;
    private boolean failing;

    TelemetryEnumerator(SourceConfig config, SplitEnumeratorContext<TelemetrySplit> context, EnumeratorState restored) {
        this.config = config;
        this.context = context;
        admin = config.cluster().admin();
        counts = new TreeMap<>(restored.counts());
        counts.keySet().retainAll(config.topics());
        waiting = new ArrayList<>(restored.waiting());
        ids = new TreeMap<>(restored.ids() == null ? Map.of() : restored.ids());
        ids.keySet().retainAll(config.topics());
    }

    @Override
    public void start() {
        context.callAsync(this::describe, this::add, 0, INTERVAL_MILLIS);
    }

    private Map<String, TopicDescription> describe() throws ExecutionException, InterruptedException {
        return admin.describeTopics(config.topics()).allTopicNames().get();
    }

    private void add(Map<String, TopicDescription> found, @Nullable Throwable failure) {
        if (failure != null) {
            if (!failing) {
                LOG.warn(
                        "Cannot list the partitions of {}, and will keep trying: {}",
                        config.topics(),
                        failure.getMessage());
            }
            failing = true;
            return;
        }
        failing = false;
        Map<String, String> before = Map.copyOf(ids);
        new TreeMap<>(found).values().forEach(this::add);
        if (!looked || !waiting.isEmpty() || !ids.equals(before)) {
            looked = true;
            context.registeredReaders().keySet().forEach(this::addReader);
        }
    }

    private void add(TopicDescription description) {
        String topic = description.name();
        int count = description.partitions().size();
        int known = counts.getOrDefault(topic, 0);
        String id = description.topicId().toString();
        String before = ids.put(topic, id);
        // Under the same id, a lower count is from a broker that has not yet heard of new partitions.
        if (count < known && !id.equals(before)) {
            if (before == null) {
                shrunk.add(topic);
            }
            waiting.removeIf(partition -> partition.topic().equals(topic) && partition.number() >= count);
            known = count;
        }
        long offset = known == 0 && config.fromLatest() ? TelemetrySplit.LATEST : TelemetrySplit.EARLIEST;
        for (int number = known; number < count; number++) {
            waiting.add(new TelemetrySplit(topic, number, offset, PartitionClock.State.NONE, null));
        }
        counts.put(topic, Math.max(known, count));
    }

    private KnownTopics knownTopics() {
        Map<String, KnownTopics.Topic> topics = new HashMap<>();
        ids.forEach((topic, id) ->
                topics.put(topic, new KnownTopics.Topic(id, counts.getOrDefault(topic, 0), shrunk.contains(topic))));
        return new KnownTopics(topics);
    }

    @Override
    public void addReader(int subtask) {
        if (!looked) {
            return;
        }
        List<TelemetrySplit> theirs = waiting.stream()
                .filter(partition -> owner(partition) == subtask)
                .toList();
        if (!theirs.isEmpty()) {
            waiting.removeIf(partition -> owner(partition) == subtask);
            context.assignSplits(new SplitsAssignment<>(new HashMap<>(Map.of(subtask, new ArrayList<>(theirs)))));
        }
        context.sendEventToSourceReader(subtask, knownTopics());
    }

    private int owner(TelemetrySplit partition) {
        return Math.floorMod((long) partition.topic().hashCode() + partition.number(), context.currentParallelism());
    }

    @Override
    public void addSplitsBack(List<TelemetrySplit> partitions, int subtask) {
        waiting.addAll(partitions);
    }

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {
        // Readers never ask.
    }

    @Override
    public EnumeratorState snapshotState(long checkpoint) {
        return new EnumeratorState(new TreeMap<>(counts), List.copyOf(waiting), new TreeMap<>(ids));
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
