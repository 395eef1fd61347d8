package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import java.util.Optional;

/**
 * Tells a slow machine from a CPU that only trails, in a job that is {@link HostBound}. Slow storage, and GPUs that all
 * slow, can leave one rank last for minutes. But its lead then wanders, where a fault's is the same in every window.
 */
record TrailingHost(TrainingJob job, LossAccount account) {
    /** A lead this many standard errors from zero bears other evidence out. Tuned on the scorecard, like the rest. */
    private static final double STEADY_SIGMAS = 10;

    /** It takes this many if the loss is not even. */
    private static final double SIGMAS_IF_UNEVEN = 60;

    /** With this many, over this long, an even loss needs no other evidence. */
    private static final double SURE_SIGMAS = 21;

    private static final long SURE_MICROS = 16 * SECOND;

    /** A steady fault's loss is as large in the median lap as in the mean, and spread over nearly all. Slow storage's is not. */
    private static final double EVEN = 0.88;

    private static final int MIN_EVEN_LAPS = 14;

    /** A slow host enqueues late by at least this part of what a step loses. */
    private static final double MIN_LATENESS = 0.15;

    /** A rank that trails has at least this part of a loss that it caused. More is a lead, seen again at every call. */
    private static final double MIN_PART = 0.8;

    /** Noise alone moves a part by this much. */
    private static final double MAX_DRIFT = 0.1;

    /** As every GPU slows, the CPUs' leads take some steps to settle. */
    private static final double MIN_OCCASIONS = 2 * Loss.CLEAR_OCCASIONS;

    /** Under slow storage the other nodes' CPUs fall behind too, by more than this part of what a step loses. */
    private static final double MAX_FALLING_BEHIND = 0.35;

    /** Whether the process can be held to have caused the loss. */
    boolean canExplain(TrainingProcess process) {
        Loss loss = account.loss();
        boolean isSteady = loss.laps() >= MIN_EVEN_LAPS && hasSteadyLead(process, isEven(loss));
        return account.part(process) >= MIN_PART
                && account.occasions(process) >= MIN_OCCASIONS
                && account.worstOfEachNode().stream().anyMatch(entry -> entry.part() <= LossAccount.MAX_WAITING_PART)
                && (isSteady || showsNoDrift(process) || (loss.comesInLumps() && trailsAlone(process.node())));
    }

    /** The process whose lead alone shows it to be at fault. */
    Optional<LossAccount.Entry> culprit() {
        Loss loss = account.loss();
        if (loss.micros() < SURE_MICROS || !isEven(loss) || !HostBound.mayDrift(job)) {
            return Optional.empty();
        }
        return account.worstOfEachNode().stream()
                .findFirst()
                .filter(entry -> entry.part() >= MIN_PART
                        && leadSigmas(entry.process(), entry.part()) >= SURE_SIGMAS
                        && enqueuesLate(entry.process()));
    }

    /** Whether it has all of the loss and no more, while the others lose nothing of their own work. */
    private boolean showsNoDrift(TrainingProcess process) {
        return !account.drifts()
                && Math.abs(account.part(process) - 1) <= MAX_DRIFT
                && account.entries().stream().allMatch(entry -> entry.part() >= -MAX_DRIFT);
    }

    /** Where ranks differ in their work a lead says nothing, and an even loss must do. */
    private boolean hasSteadyLead(TrainingProcess process, boolean isLossEven) {
        if (!HostBound.mayDrift(job)) {
            return isLossEven;
        }
        double waiting = LossAccount.MAX_WAITING_PART * Math.max(1, account.part(process));
        double sigmas = leadSigmas(process, waiting);
        // Slow storage leaves the CPUs setting the pace, where a slow GPU ends that.
        return isLossEven
                ? sigmas >= STEADY_SIGMAS
                : sigmas >= SIGMAS_IF_UNEVEN
                        && job.stragglers().wasGpuBoundSince(account.loss().since());
    }

    private static boolean isEven(Loss loss) {
        return loss.occasions() >= EVEN * loss.laps() && loss.medianShare() >= EVEN * loss.share();
    }

    /** Over the next node that has no more than this part of the loss. */
    private double leadSigmas(TrainingProcess process, double most) {
        LossAccount.Entry own = account.entry(process);
        return account.worstOfEachNode().stream()
                .filter(other -> other.process().node() != process.node() && other.part() <= most)
                .findFirst()
                .map(next -> own == null ? 0 : own.sigmasAhead(next))
                .orElse(0.0);
    }

    private boolean enqueuesLate(TrainingProcess process) {
        LossAccount.Entry own = account.entry(process);
        return own != null && own.lateness() >= MIN_LATENESS * lostInAStep();
    }

    private boolean trailsAlone(Node node) {
        double behind = MAX_FALLING_BEHIND * lostInAStep();
        return account.greatestRival(other -> other.node() != node) <= LossAccount.MAX_WAITING_PART
                && account.entries().stream()
                        .allMatch(other -> other.process().node() == node || other.addedLateness() <= behind);
    }

    private double lostInAStep() {
        return account.loss().share() * account.loss().stepMicros(job);
    }
}
