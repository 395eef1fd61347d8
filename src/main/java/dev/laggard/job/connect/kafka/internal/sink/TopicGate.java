package dev.laggard.job.connect.kafka.internal.sink;

import dev.laggard.job.connect.kafka.internal.Cluster;
import dev.laggard.metrics.internal.BlockedSinks;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Queue;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands before a Kafka sink, and keeps its messages in state while the topic cannot be written. Checkpoints and the
 * other sinks then go on. Once it is full it blocks, which stops the job and loses nothing.
 */
@SuppressWarnings("NullAway.Init") // set in initializeState and open
final class TopicGate<T> extends AbstractStreamOperator<T> implements OneInputStreamOperator<T, T> {
    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(TopicGate.class);

    /** About 15,000 all-clears, which is an hour of a hundred workloads. Every checkpoint copies it. */
    private static final long MAX_HELD_BYTES = 16 << 20;

    private static final long RETRY_MILLIS = 200;

    private final String sink;
    private final Cluster cluster;
    private final String topic;
    private final TypeInformation<T> type;
    private final TopicWriter.Size<T> size;

    private transient ListState<T> stored;
    private transient Queue<T> held;
    private transient long heldBytes;
    private transient TopicWatch watch;
    private transient BlockedSinks.Registration registration;

    TopicGate(String sink, Cluster cluster, String topic, TypeInformation<T> type, TopicWriter.Size<T> size) {
        this.sink = sink;
        this.cluster = cluster;
        this.topic = topic;
        this.type = type;
        this.size = size;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        stored = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("held", type));
        held = new ArrayDeque<>();
        stored.get().forEach(this::hold);
    }

    @Override
    public void open() throws Exception {
        super.open();
        watch = new TopicWatch(sink, cluster, topic);
        registration = BlockedSinks.register(sink, () -> !watch.isWritable());
        MetricGroup metrics = getMetricGroup().addGroup("laggard");
        metrics.gauge("sinkBlocked", (Gauge<Integer>) () -> watch.isWritable() ? 0 : 1);
        metrics.gauge("heldBytes", (Gauge<Long>) () -> heldBytes);
        var unused = getProcessingTimeService().scheduleWithFixedDelay(time -> release(), 0, RETRY_MILLIS);
    }

    @Override
    public void processElement(StreamRecord<T> item) throws InterruptedException {
        hold(item.getValue());
        if (heldBytes > MAX_HELD_BYTES && !watch.isWritable()) {
            LOG.warn("{} holds all that it may, so the whole job now waits for topic {}", sink, topic);
            while (!watch.isWritable()) {
                Thread.sleep(RETRY_MILLIS);
            }
        }
        release();
    }

    private void hold(T item) {
        held.add(item);
        heldBytes += size.of(item);
    }

    private void release() {
        while (!held.isEmpty() && watch.isWritable()) {
            T item = held.remove();
            heldBytes -= size.of(item);
            output.collect(new StreamRecord<>(item));
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        stored.update(new ArrayList<>(held));
    }

    /** After a stop with draining there is no state to keep them in. */
    @Override
    public void finish() {
        held.forEach(item -> output.collect(new StreamRecord<>(item)));
        held.clear();
    }

    @Override
    public void close() throws Exception {
        if (watch != null) {
            registration.close();
            watch.close();
        }
        super.close();
    }
}
