package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.Cusum;

/** Checks that a rank which comes last is also why the job slowed. Some rank always comes last. */
final class LatenessCost {
    /** Noise that delays any rank puts one last for less than this long, or this many steps. Tuned on the scorecard, like the rest. */
    private static final long MIN_LATE = 15 * SECOND;

    private static final int MIN_LATE_STEPS = 7;
    /** Peers that a slow host holds up have most of their calls queued, which takes a lateness like this. */
    private static final double MIN_HOST_LATENESS = 0.35;
    /** Without the GPU's arrivals, only part of a lateness shows. */
    private static final double MIN_SEEN_OF_LOSS = 0.35;

    private final TrainingJob job;
    private final PaceCheck pace;
    private final CostTest cost;

    LatenessCost(TrainingJob job, PaceCheck pace, CostTest cost) {
        this.job = job;
        this.pace = pace;
        this.cost = cost;
    }

    boolean passes(TrainingProcess process, Cusum lateness) {
        if (lateness.lastSlowAt() - lateness.since() < Math.max(MIN_LATE, MIN_LATE_STEPS * job.stepMicros())) {
            return false;
        }
        boolean drifts = HostBound.includes(process);
        if (Coverage.any(process, Coverage::lacksArrivals)) {
            return pace.slowedBy(lateness, drifts ? 1 : MIN_SEEN_OF_LOSS) && !cost.isLikeStorage();
        }
        double share = lateness.figures().lostShare();
        return pace.slowedBy(lateness, 1)
                && (!drifts || share >= MIN_HOST_LATENESS)
                && cost.hasPast(process, lateness.since())
                && cost.passes(process, lateness.since(), share, false);
    }
}
