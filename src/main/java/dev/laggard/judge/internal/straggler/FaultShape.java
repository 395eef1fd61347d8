package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.ExcessProfile;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.Timesheet;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import java.util.Objects;

/** Tells from where in the step a rank's excess lies whether it is a slow GPU, a slow host or only its place in the job. */
record FaultShape(TrainingJob job, TrainingProcess process, Thresholds thresholds) {
    /** A rank's place in the job can cost it a few percent, and more with uneven data. */
    static final double MIN_CLEAR_SHARE = 0.07;

    private static final double MIN_CLEAR_SHARE_WITH_DATA = 0.09;
    /** Uneven data alone can make a rank look this much slower at most of its call sites. */
    private static final double MIN_EVEN_WITH_DATA = 0.04;

    /** So can one part in this many of a far greater share of the data. */
    private static final double DATA_OVER_EVEN = 5;

    /** Whether it takes part in an uneven all-to-all. */
    boolean isUneven() {
        return state().dataExcuse() != null;
    }

    boolean hasLostSpeed() {
        return state().speed().hasReached(Victims.RISING);
    }

    boolean isSlowGpu() {
        ExcessProfile profile = state().profile();
        return hasLostSpeed() || (profile != null && !isUneven() && profile.even() >= MIN_CLEAR_SHARE);
    }

    /** Whether both its speed and its call sites show a GPU that loses about this share of the time. */
    boolean isClearlySlowGpu(double share) {
        ExcessProfile profile = state().profile();
        return hasLostSpeed()
                && profile != null
                && share >= MIN_CLEAR_SHARE
                && profile.even() >= Math.max(MIN_CLEAR_SHARE, share / 2);
    }

    /** Whether its excess lies at one place in the step, as far as is known. */
    boolean hasOneDelay() {
        ExcessProfile profile = state().profile();
        double share = state().work().figures().lostShare();
        return !hasLostSpeed()
                && (profile == null || (2 * profile.even() < share && 2 * profile.lumped(stepMicros()) >= share));
    }

    /** A slow GPU is slow at most call sites, and a slow host loses its time in one long delay. */
    boolean looksLikeAFault(double share) {
        ExcessProfile profile = state().profile();
        if (profile == null
                || share < (isUneven() ? MIN_CLEAR_SHARE_WITH_DATA : MIN_CLEAR_SHARE)
                || hasTwins(profile)) {
            return false;
        }
        Timesheet.Row all = Timesheet.Row.sum(state().timesheet().rows(0, Long.MAX_VALUE));
        double lumped = profile.lumped(stepMicros()) - all.uneven() / all.span();
        // Between two ranks the bytes are equally uneven for both, and do not show which has more to do.
        double byData = Math.max(MIN_EVEN_WITH_DATA, all.uneven() / all.span() / (job.size() > 2 ? DATA_OVER_EVEN : 1));
        return profile.even() >= Math.max(isUneven() ? byData : 0, share / 2)
                || (lumped >= Math.max(MIN_CLEAR_SHARE, share / 3) && !sharesItsDelay(profile));
    }

    /** Each group of an all-to-all has a rank with the same experts or tables, which are as popular there. */
    private boolean hasTwins(ExcessProfile profile) {
        return isUneven()
                && profile.even() >= MIN_EVEN_WITH_DATA
                && job.processes(other -> other.node() != process.node()).stream()
                        .map(TrainingProcess::work)
                        .map(state -> state == null ? null : state.profile())
                        .anyMatch(other -> other != null && other.even() >= Claim.TWIN * profile.even());
    }

    /** A group that has more data than others is late as a whole, while a slow host's group waits for it in the all-to-all. */
    private boolean sharesItsDelay(ExcessProfile profile) {
        double own = profile.lumped(stepMicros());
        return isUneven()
                && job.processes(other -> other != process).stream()
                        .map(TrainingProcess::work)
                        .map(state -> state == null ? null : state.profile())
                        .anyMatch(other -> other != null && other.lumped(stepMicros()) >= Claim.TWIN * own);
    }

    private WorkState state() {
        return Objects.requireNonNull(process.work());
    }

    private long stepMicros() {
        return job.stepMicros() > 0 ? job.stepMicros() : thresholds.minSlice;
    }
}
