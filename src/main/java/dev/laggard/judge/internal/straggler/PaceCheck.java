package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.LostTime;
import dev.laggard.judge.internal.model.PaceHistory;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.stats.Cusum;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks a suspicion against the job's pace alone, for evidence that a {@link LossAccount} cannot speak to. */
final class PaceCheck {
    /** Few enough that a slowdown which began a minute earlier is the pace to compare with. */
    private static final int RECENT_LAPS = 24;
    /** A loss is beyond chance at this many standard errors. */
    private static final int SIGMAS = 4;
    /** This many will do for a loss of the size that was expected. */
    private static final double SURE_SIGMAS = 3;
    /** Slack in the job can hide most of an excess, but a loss this many times smaller is the wandering of its pace. */
    private static final double MAX_HIDDEN = 6;
    /** A loss this many times a rank's excess has some other cause. */
    private static final double MAX_UNSEEN = 3;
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
        // The fault may have made the present steps far longer than they were then.
        long step = history.after(0).stream()
                .filter(lap -> lap.end() <= since)
                .reduce((earlier, later) -> later)
                .map(PaceHistory.TimedLap::micros)
                .orElse(job.stepMicros());
        return since - Math.max(2 * thresholds.minSlice, Math.min(step, job.stepMicros()));
    }

    /** The healthy pace before some evidence, or null if the job has not shown one. */
    PaceHistory.@Nullable Pace before(long since) {
        return history.baseline(job.firstSeen() + thresholds.warmUp, baselineEnd(since), Loss.BASELINE_LAPS);
    }

    /** The same for a suspect's cost, for which any laps will do that were clearly quicker than the job is now. */
    PaceHistory.@Nullable Pace roughlyBefore(long since, double share) {
        PaceHistory.Pace healthy = before(since);
        List<PaceHistory.TimedLap> earlier = history.steadySince(0).stream()
                .filter(lap -> lap.end() <= baselineEnd(since))
                .toList();
        List<PaceHistory.TimedLap> later = history.after(since);
        if (healthy != null || earlier.size() < 2 || later.isEmpty()) {
            return healthy;
        }
        // The first half may hold the warm-up.
        PaceHistory.Pace rough = PaceHistory.Pace.of(earlier.subList(earlier.size() / 2, earlier.size()));
        return PaceHistory.Pace.of(later).lossAgainst(rough) >= Math.max(thresholds.minSlowdown, share / MAX_HIDDEN)
                ? rough
                : null;
    }

    /** Whether the job has lost about this share of its time since then, beyond chance. */
    boolean slowedAsMuchAs(long since, double share) {
        double loss = lossAt(since, SURE_SIGMAS);
        return loss > 0 && loss <= MAX_UNSEEN * share;
    }

    /** A job that has slowed as a whole is slower than its healthy past whoever is suspected. */
    boolean isSlowAnyway() {
        return job.stragglers().slowdownCost() != null;
    }

    /** Whether the job became slower just then, beyond chance, and still is. */
    boolean slowedAt(long since) {
        return lossAt(since, SIGMAS) > 0;
    }

    /** Whether that is so, and a rank's lateness is enough to be the cause of this part of it. */
    boolean slowedBy(Cusum lateness, double part) {
        double loss = lossAt(lateness.since(), SIGMAS);
        // Some rank is always last, and a healthy job's pace wanders by a few percent.
        return loss >= thresholds.minSlowdown
                && Math.min(lateness.figures().lostShare(), Math.expm1(lateness.level())) >= part * loss;
    }

    private double lossAt(long since, double sigmas) {
        PaceHistory.Pace healthy =
                history.paceUpTo(job.firstSeen() + thresholds.warmUp, baselineEnd(since), RECENT_LAPS);
        List<PaceHistory.TimedLap> laps = history.after(since);
        if (healthy == null || laps.size() < 2) {
            return 0;
        }
        PaceHistory.Pace all = PaceHistory.Pace.of(laps);
        double loss = all.lossAgainst(healthy);
        double atOnset = Math.max(lossIn(laps, 0, healthy), lossIn(laps, ONSET_LAPS, healthy));
        boolean slowed = loss >= Math.max(thresholds.minCost, sigmas * all.errorAgainst(healthy))
                && atOnset >= loss / 2
                && withoutSlowest(laps).lossAgainst(healthy) >= loss / MAX_UNSEEN
                && withoutSlowest(laps.subList(Math.max(0, laps.size() - ONSET_LAPS - 1), laps.size()))
                                .lossAgainst(healthy)
                        >= loss / 2;
        return slowed ? loss : 0;
    }

    /** A garbage collection may have made that one so. */
    private static PaceHistory.Pace withoutSlowest(List<PaceHistory.TimedLap> laps) {
        return PaceHistory.Pace.of(laps.stream()
                .sorted(Comparator.comparingDouble(PaceHistory.TimedLap::pace))
                .limit(laps.size() - 1L)
                .toList());
    }

    private static double lossIn(List<PaceHistory.TimedLap> laps, int from, PaceHistory.Pace healthy) {
        return laps.size() <= from
                ? 0
                : PaceHistory.Pace.of(laps.subList(from, Math.min(laps.size(), from + ONSET_LAPS)))
                        .lossAgainst(healthy);
    }

    /** Whether the latest laps are known to be about as quick as before the open incident. */
    boolean hasRecovered() {
        LostTime cost = job.stragglers().stragglerCost();
        List<PaceHistory.TimedLap> laps = history.after(0);
        if (cost == null || laps.size() < ONSET_LAPS) {
            return false;
        }
        PaceHistory.Pace latest = withoutSlowest(laps.subList(laps.size() - ONSET_LAPS, laps.size()));
        return cost.lossAt(history, latest) < thresholds.minSlowdown / 2;
    }
}
