package dev.laggard.job.connect.kafka.internal.source;

import dev.laggard.job.connect.kafka.internal.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls one subtask's partitions, and keeps time moving in them: by writing ticks, or by asking where they end. */
final class TelemetrySplitReader implements SplitReader<Fetched, TelemetrySplit> {
    private static final Logger LOG = LoggerFactory.getLogger(TelemetrySplitReader.class);
    private static final Duration POLL = Duration.ofMillis(250);
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(3);
    private static final long PROBE_INTERVAL_MILLIS = 500;

    /** Room for replication, and for a small difference between our clock and the broker's. */
    private static final long PROBE_MARGIN_MILLIS = 1_000;

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final @Nullable Ticker ticker;
    private final boolean probes;
    private long lastProbe;
    private long failingSince = PartitionClock.NEVER;

    TelemetrySplitReader(SourceConfig config) {
        Cluster cluster = config.cluster();
        // A waiting fetch delays the partitions that alignment has just resumed, so it must be short.
        Map<String, String> defaults = Map.of("fetch.max.wait.ms", "100");
        // Offsets live in checkpoints. A group only lets Kafka's own tools show the lag.
        Map<String, String> fixed = Map.of(
                "enable.auto.commit", String.valueOf(cluster.sets("group.id")),
                "auto.offset.reset", "none",
                "allow.auto.create.topics", "false");
        consumer = new KafkaConsumer<>(
                cluster.client(defaults, fixed), new ByteArrayDeserializer(), new ByteArrayDeserializer());
        ticker = config.time() == SourceConfig.Time.TICKS ? new Ticker(cluster) : null;
        probes = config.time() == SourceConfig.Time.READ_ONLY;
    }

    @Override
    public RecordsWithSplitIds<Fetched> fetch() {
        if (ticker != null) {
            ticker.throwIfRefused();
        }
        RecordsBySplits.Builder<Fetched> fetched = new RecordsBySplits.Builder<>();
        try {
            poll(fetched);
            if (probes && Math.abs(System.currentTimeMillis() - lastProbe) >= PROBE_INTERVAL_MILLIS) {
                probe(fetched);
            }
        } catch (OffsetOutOfRangeException e) {
            LOG.warn("Kafka no longer has the next messages of {}; going on from the oldest it has", e.partitions());
            consumer.seekToBeginning(e.partitions());
            e.partitions().forEach(partition -> fetched.add(partition.toString(), new Fetched.Skipped()));
        } catch (WakeupException e) {
            LOG.trace("Woken to pause, resume or close");
        }
        return fetched.build();
    }

    private void poll(RecordsBySplits.Builder<Fetched> fetched) {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
        for (TopicPartition partition : records.partitions()) {
            List<Fetched> received = new ArrayList<>();
            for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
                received.add(new Fetched.Received(record));
            }
            fetched.addAll(partition.toString(), received);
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
        consumer.assign(assigned);
        for (TelemetrySplit partition : change.splits()) {
            if (partition.offset() == TelemetrySplit.EARLIEST) {
                consumer.seekToBeginning(List.of(partition.topicPartition()));
            } else if (partition.offset() == TelemetrySplit.LATEST) {
                consumer.seekToEnd(List.of(partition.topicPartition()));
            } else {
                consumer.seek(partition.topicPartition(), partition.offset());
            }
        }
        if (ticker != null) {
            ticker.add(assigned);
        }
    }

    @Override
    public void pauseOrResumeSplits(Collection<TelemetrySplit> pause, Collection<TelemetrySplit> resume) {
        consumer.resume(names(resume));
        consumer.pause(names(pause));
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
