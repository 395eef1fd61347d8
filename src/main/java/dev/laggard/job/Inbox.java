package dev.laggard.job;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.track.NodeTracker;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.ListTypeInfo;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.TimerService;

/** Holds a key's input until the watermark has passed its second. Taking a second removes it from state. */
final class Inbox<T> {
    private final MapState<Long, List<T>> bySecond;
    private final Counter late;
    private final ToLongFunction<T> footprint;
    private final HeldBytes held = new HeldBytes();

    Inbox(RuntimeContext context, TypeInformation<T> type, ToLongFunction<T> footprint) {
        this.footprint = footprint;
        bySecond = context.getMapState(
                new MapStateDescriptor<>("inbox", BasicTypeInfo.LONG_TYPE_INFO, new ListTypeInfo<>(type)));
        late = context.getMetricGroup().counter("lateInputs");
        context.getMetricGroup().gauge("waitingBytes", held::total);
    }

    HeldBytes held() {
        return held;
    }

    /** Late input is counted and goes into the next second that is still open. */
    void add(String key, T item, long arrival, long decidedUpTo, TimerService timers) throws Exception {
        long watermark = timers.currentWatermark();
        long passed = watermark < 0 || watermark == Long.MAX_VALUE
                ? decidedUpTo
                : Math.max(decidedUpTo, watermark / 1_000 * SECOND);
        long second = NodeTracker.secondOf(arrival);
        if (second <= passed) {
            late.inc();
            second = passed + SECOND;
        }
        List<T> items = bySecond.get(second);
        if (items == null) {
            items = new ArrayList<>();
            timers.registerEventTimeTimer(second / 1_000);
        }
        items.add(item);
        held.add(key, footprint.applyAsLong(item));
        bySecond.put(second, items);
    }

    /** The seconds for which the current key has input, in order. */
    List<Long> seconds() throws Exception {
        return StreamSupport.stream(bySecond.keys().spliterator(), false)
                .sorted()
                .toList();
    }

    List<T> take(String key, long second) throws Exception {
        List<T> items = bySecond.get(second);
        if (items == null) {
            return List.of();
        }
        bySecond.remove(second);
        items.forEach(item -> held.remove(key, footprint.applyAsLong(item)));
        return items;
    }
}
