package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.ExcessProfile;
import dev.laggard.judge.internal.model.Timesheet;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tells a fault from a greater share of the data, for a rank in an uneven all-to-all that has no healthy past. */
record UnevenShape(TrainingJob job, TrainingProcess process, ExcessProfile profile, long stepMicros) {
    /** A rank's place in the job and its data can cost it up to this part of the time. Tuned on the scorecard, like the rest. */
    private static final double MIN_SHARE = 0.09;
    /** The same for one delay in each step, beyond what its bytes account for. */
    private static final double MIN_DELAY_SHARE = 0.07;
    /** Uneven data alone can make a rank look this much slower at most of its call sites. */
    private static final double MIN_EVEN = 0.04;
    /** So can one part in this many of a far greater share of the data. */
    private static final double DATA_OVER_EVEN = 5;
    /** Another rank with this part of its excess has the same cause. */
    private static final double TWIN = 0.75;
    /** A neighbour is hot if its data is this many times as uneven as this rank's, and as its excess. */
    private static final double HOT = 2.5;

    boolean looksLikeAFault(double share, boolean hasLostSpeed) {
        if (share < MIN_SHARE || hasTwins() || standsInForAHotRank(share)) {
            return false;
        }
        if (AllToAllGroup.of(process).shares(lag(process), UnevenShape::lag)) {
            // A group that runs behind is late by a fixed time, which is a great part of its short gaps.
            return hasLostSpeed
                    || profile.leads().growsWithTheWork()
                    || (profile.even() <= 2 * share && isEvenlyBeyondItsData(share))
                    || hasADelayBeyondItsData(share);
        }
        return (profile.leads().leadsOnceAStep(stepMicros) && profile.leads().hasOneFactor())
                || isEvenlyBeyondItsData(share)
                || hasADelayBeyondItsData(share);
    }

    private boolean isEvenlyBeyondItsData(double share) {
        // Between two ranks the bytes are equally uneven for both, and do not show which has more to do.
        double byData = Math.max(MIN_EVEN, unevenShare(process) / (job.size() > 2 ? DATA_OVER_EVEN : 1));
        return profile.even() >= Math.max(byData, share / 2);
    }

    /** A group that has more data than others is late as a whole, while a slow host's group waits for it in the all-to-all. */
    private boolean hasADelayBeyondItsData(double share) {
        double own = profile.lumped(stepMicros);
        return own - unevenShare(process) >= Math.max(MIN_DELAY_SHARE, share / 3)
                && profiles(other -> other != process).noneMatch(other -> other.lumped(stepMicros) >= TWIN * own);
    }

    /** Each group of an all-to-all has a rank with the same experts or tables, which are as popular there. */
    private boolean hasTwins() {
        return profile.even() >= MIN_EVEN
                && profiles(other -> other.node() != process.node())
                        .anyMatch(other -> other.even() >= TWIN * profile.even());
    }

    /** Under a tree, a rank's sends wait for every GPU of its node. */
    private boolean standsInForAHotRank(double share) {
        double hot = HOT * Math.max(share, unevenShare(process));
        return Coverage.showsOnlyItsNode(process)
                && process.node().processes().stream()
                        .anyMatch(other -> other != process && other.work() != null && unevenShare(other) >= hot);
    }

    private Stream<ExcessProfile> profiles(Predicate<TrainingProcess> among) {
        return job.processes(among).stream()
                .map(TrainingProcess::work)
                .filter(Objects::nonNull)
                .map(WorkState::profile)
                .filter(Objects::nonNull);
    }

    private static double unevenShare(TrainingProcess process) {
        Timesheet.Row all = allWindows(process);
        return all.uneven() / all.span();
    }

    /** The part of the time by which its gaps are longer than those on other nodes. */
    private static double lag(TrainingProcess process) {
        Timesheet.Row all = allWindows(process);
        return all.lag() / all.span();
    }

    private static Timesheet.Row allWindows(TrainingProcess process) {
        return Timesheet.Row.sum(
                Objects.requireNonNull(process.work()).timesheet().rows(0, Long.MAX_VALUE));
    }
}
