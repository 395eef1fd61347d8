package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.ExcessProfile;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import java.util.Collection;
import java.util.Objects;

/** Tells from where in the step a rank's excess lies whether it is a slow GPU, a slow host or only its place in the job. */
record FaultShape(TrainingJob job, TrainingProcess process, Thresholds thresholds) {
    /** A rank's place in the job can cost it a few percent, and more with uneven data. */
    static final double MIN_CLEAR_SHARE = 0.07;

    /** A CPU that trails can make a delay of less than this, which does not come in every step. */
    private static final double MIN_SHARE_OF_LUMPS = 0.15;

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

    /** Whether it loses this share of the time by being slower at most of its call sites. */
    boolean isEvenlySlowBy(double share) {
        ExcessProfile profile = state().profile();
        return profile != null && profile.even() >= share;
    }

    /** Whether both its speed and its call sites show a GPU that loses about this share of the time. */
    boolean isClearlySlowGpu(double share) {
        ExcessProfile profile = state().profile();
        if (profile == null || share < MIN_CLEAR_SHARE || !hasLostSpeed()) {
            return false;
        }
        // Behind a slower GPU its calls are queued, and few of its sites can be compared.
        return profile.even() >= Math.max(MIN_CLEAR_SHARE, share / 2)
                || (state().isSlowEverywhere(1) && isSlowerOnceAStep() && process.stage() == TrainingProcess.NO_STAGE);
    }

    /** Whether nearly all the GPUs of its node have lost speed, as when it overheats. */
    boolean isClearlySlowNode() {
        Collection<TrainingProcess> all = process.node().processes();
        long slow = all.stream()
                .map(TrainingProcess::work)
                .filter(state -> state != null && state.isSlowEverywhere(1))
                .count();
        return state().speed().figures().excess() >= 2 * MIN_CLEAR_SHARE
                && !isUneven()
                && slow > 1
                && 4 * slow >= 3L * all.size();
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
        if (profile == null || share < MIN_CLEAR_SHARE) {
            return false;
        }
        if (isUneven()) {
            return new UnevenShape(job, process, profile, stepMicros()).looksLikeAFault(share, hasLostSpeed());
        }
        return isSlowerOnceAStep()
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

    private WorkState state() {
        return Objects.requireNonNull(process.work());
    }

    private long stepMicros() {
        return job.stepMicros() > 0 ? job.stepMicros() : thresholds.minSlice;
    }
}
