package dev.laggard.job.connect.internal;

import dev.laggard.job.state.Types;
import dev.laggard.settings.UserException;
import dev.laggard.telemetry.DeadLetter;
import dev.laggard.transport.internal.BatchClient;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * A sink that batches for a moment and lets no checkpoint pass until all it holds is accepted, so it has no state. It is
 * an operator because a Flink {@code Sink} has no output for what the service refuses.
 */
public final class BatchingSinkOperator<T> extends AbstractStreamOperator<DeadLetter>
        implements OneInputStreamOperator<T, DeadLetter> {
    private static final long serialVersionUID = 1;

    /** Short beside the seconds that a finding takes, yet a second's entries mostly share one request. */
    private static final long LINGER_MILLIS = 500;

    /** Bounds the memory held, and the wait at a checkpoint. A client splits a batch further if its service needs that. */
    private static final int MAX_WAITING = 500;

    /** Makes the client where the operator runs. The client reports to {@code skipped} how many items it left out. */
    public interface Opener<T> extends Serializable {
        BatchClient<T> open(LongConsumer skipped) throws IOException;
    }

    private final Opener<T> opener;
    private final ArrayList<T> waiting = new ArrayList<>();
    private transient @Nullable BatchClient<T> client;
    private transient @Nullable Counter refused;

    public BatchingSinkOperator(Opener<T> opener) {
        this.opener = opener;
    }

    /** It gets a thread of its own, so that the detector does not wait for each request. */
    public static <T> Optional<DataStream<DeadLetter>> attach(DataStream<T> items, String uid, Opener<T> opener) {
        return Optional.of(items.transform(uid, Types.DEAD_LETTER, new BatchingSinkOperator<>(opener))
                .uid(uid)
                .startNewChain());
    }

    @Override
    public void open() throws Exception {
        super.open();
        refused = getMetricGroup().counter("refused");
        try {
            client = opener.open(getMetricGroup().counter("skipped")::inc);
        } catch (UserException e) {
            throw new SuppressRestartsException(e);
        }
    }

    @Override
    public void processElement(StreamRecord<T> item) throws IOException, InterruptedException {
        waiting.add(item.getValue());
        if (waiting.size() >= MAX_WAITING) {
            flush();
        } else if (waiting.size() == 1) {
            long soon = getProcessingTimeService().getCurrentProcessingTime() + LINGER_MILLIS;
            var unused = getProcessingTimeService().registerTimer(soon, time -> flush());
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) throws IOException, InterruptedException {
        flush();
    }

    @Override
    public void finish() throws IOException, InterruptedException {
        flush();
    }

    private void flush() throws IOException, InterruptedException {
        if (client == null || waiting.isEmpty()) {
            return;
        }
        try {
            client.send(waiting, this::refuse);
        } catch (UserException e) {
            throw new SuppressRestartsException(e);
        }
        waiting.clear();
    }

    private void refuse(DeadLetter letter) {
        LOG.warn("{} refused a write for good: {}", letter.place(), letter.cause());
        if (refused != null) {
            refused.inc();
        }
        output.collect(new StreamRecord<>(letter));
    }

    @Override
    public void close() throws Exception {
        if (client != null) {
            client.close();
        }
        super.close();
    }
}
