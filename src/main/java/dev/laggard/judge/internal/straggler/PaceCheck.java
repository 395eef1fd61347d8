package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.LostTime;
import dev.laggard.judge.internal.model.PaceHistory;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.stats.Cusum;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks a suspicion against the job's pace: a suspect must cost the job time. */
final class PaceCheck {
    /** Enough to average out uneven batches, and few enough to follow a job whose pace drifts. */
    private static final int BASELINE_LAPS = 48;
    /** Few enough that a slowdown which began a minute earlier is the pace to compare with. */
    private static final int RECENT_LAPS = 24;
    /** A loss is beyond chance at this many standard errors. */
    private static final int SIGMAS = 4;
    /** With other evidence that is exact, this many will do. */
    private static final double LIKELY_SIGMAS = 1.5;
    /** The job slowed when a rank did if this many laps from then are slow, or the next as many: CPUs run on for a while. */
    private static final int ONSET_LAPS = 4;

    private final TrainingJob job;
    private final Thresholds thresholds;
    private final PaceHistory history;

    PaceCheck(TrainingJob job, Thresholds thresholds) {
        this.job = job;
        this.thresholds = thresholds;
        this.history = job.stragglers().pace();
    }

    /** A fault begins up to a window, and CoMMA's delay, before the first evidence of it. */
    long baselineEnd(long since) {
        return since - Math.max(2 * thresholds.minSlice, job.stepMicros());
    }

    /** The healthy pace before some evidence, or null if the job has not shown one. */
    PaceHistory.@Nullable Pace before(long since) {
        return history.baseline(job.firstSeen() + thresholds.warmUp, baselineEnd(since), BASELINE_LAPS);
    }

    /** Whether the job has lost time since then, or has no healthy past that could show otherwise. */
    boolean mayHaveSlowed(long since) {
        if (isSlowAnyway()) {
            return slowedAt(since);
        }
        PaceHistory.Pace healthy = before(since);
        List<PaceHistory.TimedLap> laps = history.after(since);
        if (healthy == null || laps.isEmpty()) {
            return healthy == null;
        }
        PaceHistory.Pace all = PaceHistory.Pace.of(laps);
        return all.lossAgainst(healthy) >= Math.max(thresholds.minCost, LIKELY_SIGMAS * all.errorAgainst(healthy));
    }

    /** A job that has slowed as a whole is slower than its healthy past whoever is suspected. */
    boolean isSlowAnyway() {
        return job.stragglers().slowdownCost() != null;
    }

    /** Whether the job became slower just then, beyond chance, and still is. */
    boolean slowedAt(long since) {
        return lossAt(since) > 0;
    }

    /** Whether that is so, and a rank's lateness is enough to be the cause of this part of it. */
    boolean slowedBy(Cusum lateness, double part) {
        double loss = lossAt(lateness.since());
        // Some rank is always last, and a healthy job's pace wanders by a few percent.
        return loss >= thresholds.minSlowdown
                && Math.min(lateness.figures().lostShare(), Math.expm1(lateness.level())) >= part * loss;
    }

    private double lossAt(long since) {
        PaceHistory.Pace healthy =
                history.paceUpTo(job.firstSeen() + thresholds.warmUp, baselineEnd(since), RECENT_LAPS);
        List<PaceHistory.TimedLap> laps = history.after(since);
        if (healthy == null || laps.size() < 2) {
            return 0;
        }
        PaceHistory.Pace all = PaceHistory.Pace.of(laps);
        double loss = all.lossAgainst(healthy);
        double atOnset = Math.max(lossIn(laps, 0, healthy), lossIn(laps, ONSET_LAPS, healthy));
        boolean slowed = loss >= Math.max(thresholds.minCost, SIGMAS * all.errorAgainst(healthy))
                && atOnset >= loss / 2
                && lossIn(laps, Math.max(0, laps.size() - ONSET_LAPS), healthy) >= loss / 2;
        return slowed ? loss : 0;
    }

    private static double lossIn(List<PaceHistory.TimedLap> laps, int from, PaceHistory.Pace healthy) {
        return laps.size() <= from
                ? 0
                : PaceHistory.Pace.of(laps.subList(from, Math.min(laps.size(), from + ONSET_LAPS)))
                        .lossAgainst(healthy);
    }

    /** Whether the latest laps are known to be as quick as before the open incident. */
    boolean hasRecovered() {
        LostTime cost = job.stragglers().stragglerCost();
        List<PaceHistory.TimedLap> laps = history.after(0);
        if (cost == null || laps.size() < ONSET_LAPS) {
            return false;
        }
        PaceHistory.Pace latest = PaceHistory.Pace.of(laps.subList(laps.size() - ONSET_LAPS, laps.size()));
        return cost.lossAt(history, latest) < thresholds.minCost;
    }
}
