package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.NodeClock;
import dev.laggard.judge.internal.model.SampleQueue;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.track.internal.WorkSample;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;

/**
 * Cuts a job's samples into windows, each of which is complete once every rank that still reports has got past it.
 *
 * <p>Windows go by the nodes' clocks, corrected where one is known to be seconds off. What is compared in them is mean
 * durations, so a clock that is off by less only adds a little noise.
 */
final class WindowCutter {
    /** A little under a step, so that a step just over a whole second does not make the window a second longer. */
    private static final double STEPS_IN_A_WINDOW = 0.85;
    /** The quickest messages of two nodes can differ this much in their delay, so a smaller offset is no clock error. */
    private static final long MIN_CLOCK_ERROR = 3 * SECOND;
    /** A rank this much further behind or ahead than two windows has a backlog or a wrong clock, and is left out. */
    private static final long MAX_DISTANCE = 90 * SECOND;

    private final TrainingJob job;
    private final long now;
    private final long length;

    WindowCutter(TrainingJob job, Tick tick) {
        this.job = job;
        this.now = tick.now();
        long least = Math.max(tick.thresholds().minSlice, (long) (STEPS_IN_A_WINDOW * job.stepMicros()));
        this.length = -Math.floorDiv(-least, SECOND) * SECOND;
    }

    /** The windows that have become complete, oldest first. */
    List<Window> cut() {
        List<TrainingProcess> timed = job.processes(process -> process.work() != null);
        List<SampleQueue> awaited = timed.stream()
                .map(WindowCutter::queue)
                .filter(queue -> queue.isAwaited(now))
                .toList();
        if (awaited.isEmpty()) {
            return List.of();
        }
        OptionalLong offset = align(timed);
        long middle = (long) Quantiles.sampled(awaited, queue -> (double) queue.completeUpToTs())
                .lowerMedian();
        long reach = MAX_DISTANCE + 2 * length;
        long complete = middle;
        for (SampleQueue queue : awaited) {
            complete = middle - queue.completeUpToTs() > reach ? complete : Math.min(complete, queue.completeUpToTs());
        }
        if (job.stragglers().cutUpToTs() > middle + reach) {
            // All the clocks have been set back.
            job.stragglers().cutUpTo(0);
        }
        long toArrival = offset.orElse(Math.abs(now - middle) < reach ? 0 : now - middle);

        List<Window> windows = new ArrayList<>();
        while (job.stragglers().cutUpToTs() < complete) {
            long first = Long.MAX_VALUE - length;
            for (TrainingProcess process : timed) {
                first = Math.min(
                        first, queue(process).keepBetween(job.stragglers().cutUpToTs(), middle + reach));
            }
            long end = first - first % length + length;
            if (end > complete) {
                break;
            }
            long datedEnd = Math.min(now, end + toArrival);
            windows.add(new Window(datedEnd - length, datedEnd, take(timed, end)));
            job.stragglers().cutUpTo(end);
        }
        return windows;
    }

    /** Without heartbeats or pulses a node's clock is believed, unless it is plainly wrong. */
    static long toArrivalTime(TrainingProcess process, long nodeTs, long now) {
        NodeClock clock = process.node().clock();
        return !clock.isKnown() && Math.abs(now - nodeTs) < MAX_DISTANCE
                ? Math.min(now, nodeTs)
                : clock.toArrivalTime(nodeTs, now);
    }

    /** Tells each queue how far its node's clock is from most, and returns the clock offset of those, if known. */
    private OptionalLong align(List<TrainingProcess> timed) {
        List<TrainingProcess> dated = timed.stream()
                .filter(process -> process.node().clock().isKnown())
                .toList();
        long usual = dated.isEmpty()
                ? 0
                : (long) Quantiles.sampled(dated, process ->
                                (double) process.node().clock().offset())
                        .lowerMedian();
        for (TrainingProcess process : timed) {
            NodeClock clock = process.node().clock();
            long error = clock.isKnown() ? clock.offset() - usual : 0;
            long shift = Math.abs(error) > MIN_CLOCK_ERROR ? Math.round((double) error / SECOND) * SECOND : 0;
            queue(process).align(shift, length);
        }
        return dated.isEmpty() ? OptionalLong.empty() : OptionalLong.of(usual);
    }

    private static List<Window.Sample> take(List<TrainingProcess> timed, long endTs) {
        List<Window.Sample> samples = new ArrayList<>(timed.size());
        for (TrainingProcess process : timed) {
            WorkSample sums = queue(process).takeBefore(endTs);
            if (sums != null && sums.span() > 0) {
                samples.add(new Window.Sample(process, Objects.requireNonNull(process.work()), sums));
            }
        }
        return samples;
    }

    private static SampleQueue queue(TrainingProcess process) {
        return Objects.requireNonNull(process.work()).samples();
    }
}
