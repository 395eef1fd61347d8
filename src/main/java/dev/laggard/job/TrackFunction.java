package dev.laggard.job;

import dev.laggard.job.state.LiveState;
import dev.laggard.job.state.Types;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Source;
import dev.laggard.telemetry.Tally;
import dev.laggard.track.Digest;
import dev.laggard.track.NodeTracker;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link NodeTracker} for each node of each workload, and drops it once the node has long been silent. */
@SuppressWarnings("NullAway.Init") // set in open
final class TrackFunction extends KeyedProcessFunction<String, Batch, Digest> {
    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(TrackFunction.class);

    private final int maxNodes;
    private transient Inbox<Batch> inbox;
    private transient LiveState<NodeTracker> state;
    private transient KeyLimiter keys;
    private transient Counter operations;

    TrackFunction(int maxNodes) {
        this.maxNodes = maxNodes;
    }

    @Override
    public void open(OpenContext context) {
        inbox = new Inbox<>(getRuntimeContext(), Types.BATCH);
        state = new LiveState<>(getRuntimeContext(), "tracker", Types.NODE_TRACKER);
        keys = new KeyLimiter(maxNodes);
        operations = getRuntimeContext().getMetricGroup().counter("operations");
        getRuntimeContext().getMetricGroup().gauge("nodes", keys::count);
    }

    @Override
    public void processElement(Batch batch, Context context, Collector<Digest> out) throws Exception {
        NodeTracker tracker = state.value();
        if (!keys.admit(context.getCurrentKey(), tracker != null || batch.endsWorkload())) {
            String cause = "past the " + maxNodes + " nodes of limit.nodes";
            out.collect(rejection(List.of(batch), NodeTracker.secondOf(batch.arrival()), cause));
            return;
        }
        operations.inc(batch.operations().size());
        inbox.add(batch, batch.arrival(), tracker == null ? 0 : tracker.lastHeard(), context.timerService());
    }

    private static Digest rejection(List<Batch> batches, long time, String cause) {
        Source source = batches.get(0).source();
        long records = batches.stream().mapToLong(batch -> batch.tally().read()).sum();
        boolean ends = batches.stream().anyMatch(Batch::endsWorkload);
        return new Digest(
                source.workload(),
                source.instance(),
                time,
                new Tally(0, 0, 0, records),
                source.instance() + ": " + cause,
                ends,
                List.of());
    }

    @Override
    public void onTimer(long millis, OnTimerContext context, Collector<Digest> out) throws Exception {
        long now = millis * 1_000;
        List<Batch> batches = inbox.take(now);
        NodeTracker tracker = state.value();
        if (!batches.isEmpty()) {
            tracker = tracker == null ? new NodeTracker() : tracker;
            long expiry = expiry(now);
            if (expiry(tracker.lastHeard()) != expiry) {
                context.timerService().registerEventTimeTimer(expiry / 1_000);
            }
            Digest digest;
            try {
                digest = tracker.digest(now, batches);
            } catch (RuntimeException bug) {
                // Failing would replay the same input for ever, and stop every other workload too.
                LOG.error("Tracking {} failed; its state is dropped", context.getCurrentKey(), bug);
                tracker = new NodeTracker();
                digest = rejection(batches, now, "a bug in Laggard, " + bug);
            }
            state.update(tracker);
            out.collect(digest);
        } else if (tracker != null && now - tracker.lastHeard() >= NodeTracker.MEMORY) {
            state.clear();
            keys.release(context.getCurrentKey());
        }
    }

    /** Rounded up, so that a busy node sets few such timers. */
    private static long expiry(long lastHeard) {
        return (lastHeard / NodeTracker.MEMORY + 2) * NodeTracker.MEMORY;
    }
}
