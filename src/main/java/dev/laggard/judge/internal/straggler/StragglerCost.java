package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.LostTime;
import dev.laggard.judge.internal.model.PaceHistory;
import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.verdict.Suspect;
import java.util.List;

/** Keeps the {@link LostTime} of a job's straggler incident, and shares it among the named nodes. */
final class StragglerCost {
    /** A fault is taken to go on while its last evidence is this fresh, plus two steps: a link's window and its delay. */
    private static final long ONGOING = 15 * SECOND;
    /** A pause in the evidence shows a healthy pace only if the job was then quicker by this many standard errors. */
    private static final int SIGMAS = 3;

    private static final int MIN_SLOWED_LAPS = 4;

    private final TrainingJob job;
    private final Tick tick;
    private final PaceHistory history;

    StragglerCost(TrainingJob job, Tick tick) {
        this.job = job;
        this.tick = tick;
        this.history = job.stragglers().pace();
    }

    /** A suspect that is found late takes over the slowdown that it explains. */
    LostTime start(long onset, double share) {
        PaceCheck pace = new PaceCheck(job, tick.thresholds());
        LostTime unexplained = job.stragglers().slowdownCost();
        if (unexplained != null && !pace.slowedAt(onset)) {
            long since = unexplained.since();
            return LostTime.starting(since, since, history, pace.before(since));
        }
        return LostTime.starting(onset, pace.baselineEnd(onset), history, pace.roughlyBefore(onset, share));
    }

    /** Returns what the job newly lost, and shares that among the nodes that were slow last, by their measured excess. */
    long charge(LostTime cost, List<SlowNode> named) {
        long until = named.stream()
                .mapToLong(node -> node.latest().lastSlowAt())
                .max()
                .orElseThrow();
        long fresh = ONGOING + 2 * job.stepMicros();
        List<SlowNode> active = named.stream()
                .filter(node -> until - node.latest().lastSlowAt()
                        <= fresh + node.latest().interval())
                .toList();
        long longestDelay = named.stream()
                .mapToLong(node -> node.latest().longestDelay())
                .max()
                .orElseThrow();
        SlowNode.Case worst = active.get(0).latest();
        boolean isUnheard = history.lastEnd() - until <= history.longestLateLap()
                && tick.now() - until <= history.longestDelivery();
        var slowdown = new LostTime.Slowdown(
                until, isUnheard || tick.now() - until <= fresh + 2 * longestDelay, worst.share(), longestDelay);
        long lost = cost.charge(history, slowdown, tick.now())
                + (cost.isEstimate() ? remeasure(cost, slowdown, worst.cause()) : 0);
        double shares =
                active.stream().mapToDouble(node -> node.latest().share()).sum();
        active.forEach(node -> node.charge(Math.round(lost * node.latest().share() / shares)));
        return lost;
    }

    /** A job that was slow from its start shows its healthy pace once the fault pauses or ends. */
    private long remeasure(LostTime cost, LostTime.Slowdown slowdown, Suspect.Cause cause) {
        SlowLaps slowLaps = SlowLaps.of(job, tick.thresholds());
        if (slowLaps != null && slowdown.longestDelay() > 0) {
            return cost.remeasure(history, slowLaps.healthy(), slowLaps.since(), slowdown);
        }
        long measuredAt = cause == Suspect.Cause.COMPUTE
                ? job.stragglers().comparedAt()
                : job.stragglers().links().comparedAt();
        PaceHistory.Pace healthy = history.baseline(slowdown.until(), measuredAt, Loss.BASELINE_LAPS);
        List<PaceHistory.TimedLap> slowed =
                history.after(Math.max(cost.since(), job.firstSeen() + tick.thresholds().warmUp)).stream()
                        .filter(lap -> lap.end() <= slowdown.until())
                        .toList();
        if (healthy == null || slowed.size() < MIN_SLOWED_LAPS) {
            return 0;
        }
        double micros =
                slowed.stream().mapToDouble(PaceHistory.TimedLap::micros).sum();
        double loss = healthy.shareLostIn(slowed);
        boolean wasQuicker =
                loss >= Math.max(tick.thresholds().minCost, SIGMAS * healthy.errorOver(slowed.size(), micros));
        return wasQuicker ? cost.remeasure(history, healthy, slowed.get(0).start(), slowdown) : 0;
    }
}
