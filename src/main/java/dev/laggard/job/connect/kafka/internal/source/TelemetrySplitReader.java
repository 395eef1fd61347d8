package dev.laggard.job.connect.kafka.internal.source;

import dev.laggard.job.connect.kafka.internal.Cluster;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls one subtask's partitions, and keeps time moving in them: by writing ticks, or by asking where they end. */
final class TelemetrySplitReader implements SplitReader<Fetched, TelemetrySplit> {
    private static final Logger LOG = LoggerFactory.getLogger(TelemetrySplitReader.class);
    private static final Duration POLL = Duration.ofMillis(250);
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(3);
    private static final long PROBE_INTERVAL_MILLIS = 500;

    /** Metrics are read no more often. */
    private static final long END_INTERVAL_MILLIS = 2_000;

    /** Room for replication, and for a small difference between our clock and the broker's. */
    private static final long PROBE_MARGIN_MILLIS = 1_000;

    private final KafkaConsumer<ByteBuffer, ByteBuffer> consumer;
    private final BoundedPoller poller;
    private final @Nullable Ticker ticker;
    private final boolean probes;
    private final Supplier<@Nullable KnownTopics> topics;
    private final LongConsumer pendingRecords;
    /** The id of the topic that each partition's position is in, where that is known. */
    private final Map<TopicPartition, String> topicIds = new HashMap<>();

    /** Those that had no offset when they were assigned. */
    private final Set<TopicPartition> unread = new HashSet<>();

    private long lastAskedForEnds;
    private long lastProbe;
    private long failingSince = PartitionClock.NEVER;

    /**
     * @param topics gives null until the enumerator has looked
     * @param pendingRecords is told how many messages are left to read
     */
    TelemetrySplitReader(SourceConfig config, Supplier<@Nullable KnownTopics> topics, LongConsumer pendingRecords) {
        this.topics = topics;
        this.pendingRecords = pendingRecords;
        Cluster cluster = config.cluster();
        consumer = BoundedPoller.consumer(cluster, cluster.sets("group.id"));
        poller = new BoundedPoller(consumer);
        ticker = config.time() == SourceConfig.Time.TICKS ? new Ticker(cluster) : null;
        probes = config.time() == SourceConfig.Time.READ_ONLY;
    }

    @Override
    public RecordsWithSplitIds<Fetched> fetch() {
        if (ticker != null) {
            ticker.throwIfRefused();
        }
        RecordsBySplits.Builder<Fetched> fetched = new RecordsBySplits.Builder<>();
        KnownTopics known = topics.get();
        if (known != null) {
            follow(known, fetched);
        }
        if (known == null || consumer.assignment().isEmpty()) {
            LockSupport.parkNanos(POLL.toNanos());
            return fetched.build();
        }
        try {
            poller.poll(POLL, (partition, item) -> fetched.add(partition.toString(), item));
            if (probes && Math.abs(System.currentTimeMillis() - lastProbe) >= PROBE_INTERVAL_MILLIS) {
                probe(fetched);
            }
            countPending();
        } catch (OffsetOutOfRangeException e) {
            skipLost(e, fetched);
        } catch (WakeupException e) {
            LOG.trace("Woken to pause, resume or close");
        }
        return fetched.build();
    }

    /** Each fetch says where its partition ends. A paused one must be asked, and the answer is not waited for. */
    private void countPending() {
        long now = System.currentTimeMillis();
        if (Math.abs(now - lastAskedForEnds) >= END_INTERVAL_MILLIS
                && !consumer.paused().isEmpty()) {
            lastAskedForEnds = now;
            consumer.endOffsets(consumer.paused(), Duration.ZERO);
        }
        pendingRecords.accept(consumer.assignment().stream()
                .mapToLong(partition -> consumer.currentLag(partition).orElse(0))
                .sum());
    }

    private void skipLost(OffsetOutOfRangeException loss, RecordsBySplits.Builder<Fetched> fetched) {
        LOG.warn("Kafka no longer has the next messages of {}; going on from those that follow", loss.partitions());
        consumer.seekToBeginning(loss.partitions());
        if (loss instanceof LogTruncationException truncation) {
            // A leader that was behind took over. All that precedes the place where the logs part has been read.
            truncation.divergentOffsets().forEach(consumer::seek);
        }
        loss.partitions().forEach(partition -> fetched.add(partition.toString(), new Fetched.Skipped()));
    }

    /** An offset means nothing in a topic that was deleted and created again, and the partition may be gone. */
    private void follow(KnownTopics known, RecordsBySplits.Builder<Fetched> fetched) {
        Set<TopicPartition> assigned = new HashSet<>(consumer.assignment());
        for (TopicPartition partition : List.copyOf(assigned)) {
            KnownTopics.Topic topic = known.byName().get(partition.topic());
            String before = topicIds.get(partition);
            if (topic == null || topic.id().equals(before)) {
                continue;
            }
            if (partition.partition() >= topic.partitions() && before == null && unread.contains(partition)) {
                // The news of a partition follows the partition itself.
                continue;
            }
            if (partition.partition() >= topic.partitions()) {
                LOG.warn(
                        "Topic {} was created again without {}, which is no longer read", partition.topic(), partition);
                assigned.remove(partition);
                topicIds.remove(partition);
                assign(assigned);
                fetched.add(partition.toString(), new Fetched.Gone());
                fetched.addFinishedSplit(partition.toString());
                continue;
            }
            if (before != null || (topic.shrank() && !unread.contains(partition))) {
                LOG.warn("Topic {} was created again; reading {} from its start", partition.topic(), partition);
                consumer.seekToBeginning(List.of(partition));
                fetched.add(partition.toString(), new Fetched.Skipped());
            }
            topicIds.put(partition, topic.id());
            fetched.add(partition.toString(), new Fetched.Identified(topic.id()));
        }
    }

    private void assign(Set<TopicPartition> partitions) {
        consumer.assign(partitions);
        if (ticker != null) {
            ticker.assign(partitions);
        }
    }

    /** Only a partition's leader says where it ends, so an answer tells a quiet partition from a closed or lagging one. */
    private void probe(RecordsBySplits.Builder<Fetched> fetched) {
        long asked = System.currentTimeMillis();
        try {
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment(), PROBE_TIMEOUT);
            long blocked = failingSince == PartitionClock.NEVER ? 0 : asked - failingSince;
            ends.forEach((partition, end) -> {
                long position = consumer.position(partition, PROBE_TIMEOUT);
                if (position == end) {
                    fetched.add(partition.toString(), new Fetched.CaughtUp(asked - PROBE_MARGIN_MILLIS, end, blocked));
                }
            });
            if (failingSince != PartitionClock.NEVER) {
                LOG.warn("Kafka answers again for {}", ends.keySet());
            }
            failingSince = PartitionClock.NEVER;
        } catch (RetriableException e) {
            if (failingSince == PartitionClock.NEVER) {
                LOG.warn("Kafka does not answer for {}; nothing is judged until it does", consumer.assignment());
                failingSince = asked;
            }
        }
        lastProbe = asked;
    }

    @Override
    public void handleSplitsChanges(SplitsChange<TelemetrySplit> change) {
        Set<TopicPartition> assigned = new HashSet<>(consumer.assignment());
        assigned.addAll(names(change.splits()));
        assign(assigned);
        for (TelemetrySplit partition : change.splits()) {
            if (partition.offset() < 0) {
                unread.add(partition.topicPartition());
            }
            if (partition.topicId() != null) {
                topicIds.put(partition.topicPartition(), partition.topicId());
            }
            if (partition.offset() == TelemetrySplit.EARLIEST) {
                consumer.seekToBeginning(List.of(partition.topicPartition()));
            } else if (partition.offset() == TelemetrySplit.LATEST) {
                consumer.seekToEnd(List.of(partition.topicPartition()));
            } else {
                consumer.seek(partition.topicPartition(), partition.offset());
            }
        }
    }

    @Override
    public void pauseOrResumeSplits(Collection<TelemetrySplit> pause, Collection<TelemetrySplit> resume) {
        Set<TopicPartition> assigned = consumer.assignment();
        consumer.resume(names(resume).stream().filter(assigned::contains).toList());
        consumer.pause(names(pause).stream().filter(assigned::contains).toList());
    }

    private static List<TopicPartition> names(Collection<TelemetrySplit> partitions) {
        return partitions.stream().map(TelemetrySplit::topicPartition).toList();
    }

    @Override
    public void wakeUp() {
        consumer.wakeup();
    }

    @Override
    public void close() {
        if (ticker != null) {
            ticker.close();
        }
        consumer.close(CloseOptions.timeout(Duration.ofSeconds(1)));
    }
}
