package dev.laggard.job;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.entry.Entry;
import dev.laggard.entry.EntryWriter;
import dev.laggard.judge.Unjudged;
import dev.laggard.track.Digest;
import dev.laggard.verdict.Finding;
import java.io.IOException;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.TimerService;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Reports the workloads that a subtask has no room for, as one incident. It is kept under the name of the first of
 * them, so a flood of names costs one value in state, and it clears after a period without a refusal.
 */
final class Refusals {
    /** The default period of every other entry. */
    private static final long REPEAT_EVERY = 60 * SECOND;

    private final ValueState<Long> incidentStart;
    private final Counter records;
    private final EntryWriter writer;
    /** The workload that has the incident. After a restore the next one refused takes over. */
    private @Nullable String holder;

    private long lastRefusal;

    Refusals(RuntimeContext context, EntryWriter writer) {
        this.incidentStart =
                context.getState(new ValueStateDescriptor<>("refused-since", BasicTypeInfo.LONG_TYPE_INFO));
        this.records = context.getMetricGroup().counter("refusedRecords");
        this.writer = writer;
    }

    void refuse(Digest digest, TimerService timers, Collector<Entry> out) throws IOException {
        records.inc(digest.tally().read());
        lastRefusal = Math.max(lastRefusal, digest.time());
        if (holder != null) {
            return;
        }
        holder = digest.workload();
        if (incidentStart.value() == null) {
            incidentStart.update(digest.time());
            timers.registerEventTimeTimer((digest.time() + REPEAT_EVERY) / 1_000);
            out.collect(writer.write(Unjudged.refused(digest, records.getCount())));
        }
    }

    /** @param isWatched whether the workload has found room since */
    void onTimer(String workload, long now, boolean isWatched, TimerService timers, Collector<Entry> out)
            throws IOException {
        Long start = incidentStart.value();
        if (start == null || now <= start || (!isWatched && (now - start) % REPEAT_EVERY != 0)) {
            return;
        }
        boolean holds = workload.equals(holder);
        boolean goesOn = holds && !isWatched && now - lastRefusal < REPEAT_EVERY;
        if (goesOn) {
            timers.registerEventTimeTimer((now + REPEAT_EVERY) / 1_000);
        } else {
            incidentStart.clear();
            holder = holds ? null : holder;
        }
        Finding.State state = goesOn ? Finding.State.ONGOING : Finding.State.CLEARED;
        out.collect(writer.write(Unjudged.refusal(workload, start, now, records.getCount(), state)));
    }
}
