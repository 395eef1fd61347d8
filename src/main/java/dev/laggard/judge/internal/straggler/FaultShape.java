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
    /** A CPU that trails can make a delay of less than this, which does not come in every step. */
    private static final double MIN_SHARE_OF_LUMPS = 0.15;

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
        if (profile == null || share < MIN_CLEAR_SHARE || !hasLostSpeed()) {
            return false;
        }
        // Behind a slower GPU its calls are queued, and few of its sites can be compared.
        return profile.even() >= Math.max(MIN_CLEAR_SHARE, share / 2)
                || (state().isSlowEverywhere(1) && isSlowerOnceAStep());
    }

    /** Whether its excess lies at one place in the step, as far as is known. */
    boolean hasOneDelay() {
        ExcessProfile profile = state().profile();
        double share = state().work().figures().lostShare();
        return !hasLostSpeed()
                && (profile == null || (2 * profile.even() < share && 2 * profile.lumped(stepMicros()) >= share));
    }

    /** For a rank with no healthy past. A slow GPU is slow at most call sites, and a slow host loses its time at one. */
    boolean looksLikeAFault(double share) {
        ExcessProfile profile = state().profile();
        if (profile == null
                || share < (isUneven() ? MIN_CLEAR_SHARE_WITH_DATA : MIN_CLEAR_SHARE)
                || hasTwins(profile)) {
            return false;
        }
        boolean leads = isSlowerOnceAStep();
        if (isUneven()) {
            return (leads && profile.leads().hasOneFactor()) || isBeyondItsData(profile, share);
        }
        return leads
                || (profile.even() >= share / 2 && (!mayTrailInARing() || leadsInProportion(profile)))
                || Math.min(share, profile.lumped(stepMicros())) >= Math.max(MIN_SHARE_OF_LUMPS, share / 3);
    }

    boolean isSlowerOnceAStep() {
        ExcessProfile profile = state().profile();
        return profile != null && profile.leads().leadsOnceAStep(stepMicros());
    }

    /** Whether its excess shows somewhere that running a little behind its peers cannot bring about. */
    boolean isMoreThanALag() {
        ExcessProfile profile = state().profile();
        return profile == null
                || hasLostSpeed()
                || isSlowerOnceAStep()
                || leadsInProportion(profile)
                || (isSlowGpu() && !mayTrailInARing())
                || profile.lumped(stepMicros()) >= MIN_CLEAR_SHARE / 2;
    }

    /** Sends that overlap compute, as in ring attention, make a rank that trails look slow at most of its call sites. */
    private boolean mayTrailInARing() {
        return process.makesSends();
    }

    /** A throttled GPU may be no slower in its optimizer, which waits for memory. */
    private boolean leadsInProportion(ExcessProfile profile) {
        return profile.leads().leadsInLongGaps(stepMicros()) || profile.leads().growsWithTheWork();
    }

    private boolean isBeyondItsData(ExcessProfile profile, double share) {
        Timesheet.Row all = Timesheet.Row.sum(state().timesheet().rows(0, Long.MAX_VALUE));
        double lumped = profile.lumped(stepMicros()) - all.uneven() / all.span();
        // Between two ranks the bytes are equally uneven for both, and do not show which has more to do.
        double byData = Math.max(MIN_EVEN_WITH_DATA, all.uneven() / all.span() / (job.size() > 2 ? DATA_OVER_EVEN : 1));
        return profile.even() >= Math.max(byData, share / 2)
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
        return job.processes(other -> other != process).stream()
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
