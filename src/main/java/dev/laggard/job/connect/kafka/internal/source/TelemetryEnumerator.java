package dev.laggard.job.connect.kafka.internal.source;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.kafka.clients.admin.Admin;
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
     */
    record EnumeratorState(Map<String, Integer> counts, List<TelemetrySplit> waiting) {
        static final EnumeratorState NOTHING = new EnumeratorState(Map.of(), List.of());
    }

    /** Tells a reader that it has every partition that it is to get for now. */
    record AllAssigned() implements SourceEvent {}

    private final SourceConfig config;
    private final SplitEnumeratorContext<TelemetrySplit> context;
    private final Admin admin;
    private final Map<String, Integer> counts;
    private final List<TelemetrySplit> waiting;
    private boolean looked;
    private boolean failing;

    TelemetryEnumerator(SourceConfig config, SplitEnumeratorContext<TelemetrySplit> context, EnumeratorState restored) {
        this.config = config;
        this.context = context;
        admin = config.cluster().admin();
        counts = new TreeMap<>(restored.counts());
        counts.keySet().retainAll(config.topics());
        waiting = new ArrayList<>(restored.waiting());
    }

    @Override
    public void start() {
        context.callAsync(this::countPartitions, this::add, 0, INTERVAL_MILLIS);
    }

    private Map<String, Integer> countPartitions() throws ExecutionException, InterruptedException {
        Map<String, Integer> found = new TreeMap<>();
        admin.describeTopics(config.topics())
                .allTopicNames()
                .get()
                .forEach((name, topic) -> found.put(name, topic.partitions().size()));
        return found;
    }

    private void add(Map<String, Integer> found, @Nullable Throwable failure) {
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
        found.forEach((topic, count) -> {
            int known = counts.getOrDefault(topic, 0);
            long offset = known == 0 && config.fromLatest() ? TelemetrySplit.LATEST : TelemetrySplit.EARLIEST;
            for (int number = known; number < count; number++) {
                waiting.add(new TelemetrySplit(topic, number, offset, PartitionClock.State.NONE));
            }
            counts.put(topic, Math.max(known, count));
        });
        if (!looked || !waiting.isEmpty()) {
            looked = true;
            context.registeredReaders().keySet().forEach(this::addReader);
        }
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
        context.sendEventToSourceReader(subtask, new AllAssigned());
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
        return new EnumeratorState(new TreeMap<>(counts), List.copyOf(waiting));
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
