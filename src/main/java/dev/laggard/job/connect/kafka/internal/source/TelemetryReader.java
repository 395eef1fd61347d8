package dev.laggard.job.connect.kafka.internal.source;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Gauge;
import org.jspecify.annotations.Nullable;

/**
 * One subtask of the source. It emits nothing until it is told that it has all its partitions: time would otherwise run
 * on through a backlog without those that were added while the job was down.
 */
final class TelemetryReader
        extends SingleThreadMultiplexSourceReaderBase<Fetched, Delivery, TelemetrySplit, PartitionProgress> {
    private final SourceConfig sourceConfig;
    private final AtomicReference<@Nullable KnownTopics> topics;
    private final long started = System.currentTimeMillis();
    private final CompletableFuture<Void> assigned = new CompletableFuture<>();
    private final Map<String, PartitionProgress> partitions = new ConcurrentHashMap<>();
    private final List<String> added = new ArrayList<>();

    TelemetryReader(SourceConfig sourceConfig, SourceReaderContext context) {
        this(sourceConfig, context, new AtomicReference<>(), new AtomicLong());
    }

    private TelemetryReader(
            SourceConfig sourceConfig,
            SourceReaderContext context,
            AtomicReference<@Nullable KnownTopics> topics,
            AtomicLong pendingRecords) {
        super(
                () -> new TelemetrySplitReader(sourceConfig, topics::get, pendingRecords::set),
                (fetched, output, progress) -> progress.emit(fetched, output),
                context.getConfiguration(),
                context);
        this.sourceConfig = sourceConfig;
        this.topics = topics;
        context.metricGroup().setPendingRecordsGauge(() -> partitions.isEmpty() ? 0 : pendingRecords.get());
    }

    @Override
    public void start() {
        context.metricGroup().addGroup("laggard").gauge("clockLagSeconds", (Gauge<Double>) this::lagSeconds);
    }

    /** How far the slowest partition's time is behind the present. It grows whenever the detector is blind. */
    private double lagSeconds() {
        long now = System.currentTimeMillis();
        long slowest = partitions.values().stream()
                .mapToLong(partition -> partition.time() == PartitionClock.NEVER ? started : partition.time())
                .min()
                .orElse(assigned.isDone() ? now : started);
        return (now - slowest) / 1e3;
    }

    @Override
    public void addSplits(List<TelemetrySplit> splits) {
        splits.forEach(split -> added.add(split.splitId()));
        // A savepoint may hold partitions of a topic that the job file no longer names.
        List<TelemetrySplit> wanted = splits.stream()
                .filter(split -> sourceConfig.topics().contains(split.topic()))
                .toList();
        if (!wanted.isEmpty()) {
            super.addSplits(wanted);
        }
    }

    @Override
    public void handleSourceEvents(SourceEvent known) {
        topics.set((KnownTopics) known);
        assigned.complete(null);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return assigned.isDone() ? super.isAvailable() : assigned;
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Delivery> output) throws Exception {
        if (!assigned.isDone()) {
            return InputStatus.NOTHING_AVAILABLE;
        }
        if (!added.isEmpty()) {
            startClocks(output);
        }
        InputStatus status = super.pollNext(output);
        if (partitions.isEmpty()) {
            // The only idleness there is: this subtask has no partition, so nothing can arrive through it.
            output.markIdle();
        }
        return status;
    }

    private void startClocks(ReaderOutput<Delivery> output) {
        for (String id : added) {
            PartitionProgress progress = partitions.get(id);
            if (progress == null) {
                output.releaseOutputForSplit(id);
            } else {
                progress.emitWatermark(output.createOutputForSplit(id));
            }
        }
        added.clear();
    }

    @Override
    protected PartitionProgress initializedState(TelemetrySplit split) {
        PartitionProgress progress = new PartitionProgress(split, sourceConfig);
        partitions.put(split.splitId(), progress);
        return progress;
    }

    @Override
    protected TelemetrySplit toSplitType(String id, PartitionProgress progress) {
        return progress.snapshot();
    }

    @Override
    protected void onSplitFinished(Map<String, PartitionProgress> finished) {
        partitions.keySet().removeAll(finished.keySet());
    }
}
