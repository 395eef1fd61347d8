package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.SpikeTest;
import dev.laggard.verdict.Kind;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a rank which looks slow costs the job time. The job must have lost time since the evidence began, and the rank
 * must have a {@link Claim} to it. Where there is no healthy past to compare with, the excess must at least have the
 * {@link FaultShape} of a fault.
 */
final class CostTest {
    /** An exact measure of a clear excess needs only that the loss is likely. Any other needs it to be sure. */
    private static final double LIKELY_SIGMAS = 1.5;

    private static final double SIGMAS_FOR_LINKS = 2.5;
    private static final double SURE_SIGMAS = 3;
    /** One slow lap alone may be a garbage collection or an evaluation. */
    private static final double FEW_OCCASIONS = Loss.ONE_OCCASION;

    private static final double SEVERAL_OCCASIONS = 3;
    /** A loss of which the first half shows less than this began after the evidence did, and has another cause. */
    private static final double MIN_EARLY_LOSS = 0.25;
    /** A loss this many times a faint excess has some other cause. */
    private static final double MAX_UNSEEN = 3;
    /** The root of a tree, or a rank with more data, can look slow by up to this part of the time. */
    private static final double MAX_LEAD = 0.15;
    /** Without a past, long delays must take this part of the time. */
    private static final double MIN_SHARE_OF_LONG_DELAYS = 0.4;
    /** Laps that hold uneven parts of a long step can seem to lose twice their spread, up to this. */
    private static final double MAX_IRREGULAR_LOSS = 0.6;

    private static final int MIN_PAST_OF_A_STAGE = 10;
    private static final long MAX_LAP_OF_A_STAGE = 20 * SECOND;
    private static final long LINK_WINDOW = 10 * SECOND;
    private static final long TOGETHER = 10 * SECOND;
    private static final long SETTLING = 80 * SECOND;

    private final TrainingJob job;
    private final Thresholds thresholds;
    private final Map<Long, Optional<LossAccount>> accounts = new HashMap<>();

    private @Nullable Loss mainLoss;
    private boolean hasSoughtMainLoss;

    CostTest(TrainingJob job, Thresholds thresholds) {
        this.job = job;
        this.thresholds = thresholds;
    }

    /** Whether the job's pace, and the process's work, are known from before that time. */
    boolean hasPast(TrainingProcess process, long since) {
        return claim(process, since) != null;
    }

    /** @param isExact whether nothing but a fault can move the measure that found the excess */
    boolean passes(TrainingProcess process, long since, double share, boolean isExact) {
        FaultShape shape = new FaultShape(job, process, thresholds);
        Claim claim = claim(process, since);
        boolean drifts = HostBound.includes(process);
        boolean mayBeALead = drifts || (share < MAX_LEAD && TreeRoot.includes(process));
        if (claim == null) {
            return !mayBeALead
                    && !Coverage.mayOverstate(process, share)
                    && !Coverage.any(process, Coverage::hidesItsData)
                    && mustDoWithoutPast(since)
                    && shape.looksLikeAFault(share)
                    && !hasLaterCause(process);
        }
        Claim main = claimToMainLoss(process);
        if (main == null ? drifts : hasAnotherCause(main)) {
            return false;
        }
        // While the job waits for one suspect, another adds little to the loss, but would take its place after a drain.
        if (job.incidents().isOpen(Kind.STRAGGLERS)
                && !mayBeALead
                && (shape.isClearlySlowGpu(share) || slowedWithTheJob(main, since))) {
            return true;
        }
        // Evidence can begin well before the loss, with a chance delay or as a habit.
        claim = main != null && main.account().loss().beganWellAfter(since) ? main : claim;
        Loss loss = claim.account().loss();
        // A healthy rank can fall behind for minutes, and the job's pace wanders meanwhile.
        boolean mayBeALag = !shape.isMoreThanALag();
        if (mayBeALag && Math.min(share, loss.share()) < FaultShape.MIN_CLEAR_SHARE) {
            return false;
        }
        boolean isSure = isExact && !mayBeALag;
        // A rank with more data has an excess far beyond any loss, and a few slow steps of any cause would convict it.
        boolean mayBeHot =
                shape.isUneven() && ((claim.part() > 2 && !shape.isSlowGpu()) || share > Claim.MAX_PART * loss.share());
        boolean isLost = isLost(
                loss,
                (isSure && !mayBeALead) ? LIKELY_SIGMAS : SURE_SIGMAS,
                mayBeHot ? 2 * SEVERAL_OCCASIONS : isSure ? FEW_OCCASIONS : SEVERAL_OCCASIONS);
        return isLost
                && !loss.beginsWithAHiccup()
                && (isSure || loss.share() <= MAX_UNSEEN * share)
                && claim.holds()
                && (main == null || isNotAnEarlierLoss(main, since));
    }

    /** A whole node that turns slow later may only be settling after another's fault. */
    private static boolean slowedWithTheJob(@Nullable Claim main, long since) {
        return main != null
                && Math.abs(main.account().loss().since() - since) <= TOGETHER
                && main.shape().isClearlySlowNode();
    }

    /** A habit shows more as the whole job slows. */
    private boolean hasLaterCause(TrainingProcess process) {
        Claim main = claimToMainLoss(process);
        return main != null
                && main.account().loss().goesOn(job)
                && !main.account().loss().comesInLumps()
                && !main.holds();
    }

    /** Evidence can begin long after a rank's data grew, storage slowed or CPUs began to drift, so the whole loss is asked. */
    private boolean hasAnotherCause(Claim main) {
        TrainingProcess process = main.shape().process();
        return (main.shape().isUneven() && main.isDueToItsData())
                || main.mayTrailUnseen()
                || (TreeRoot.includes(process) && (main.account().loss().isLikeStorage() || mayShowAnother(main)))
                || (mayTrail(main) && !new TrailingHost(job, main.account()).canExplain(process));
    }

    /** The root of a tree looks as late as the latest node below it. */
    private static boolean mayShowAnother(Claim main) {
        return !main.standsAlone() && !main.shape().isSlowerOnceAStep();
    }

    /** As every GPU slows, a rank stops following its CPU, but keeps its place behind the others. */
    private boolean mayTrail(Claim main) {
        Loss loss = main.account().loss();
        boolean drifts = HostBound.includes(main.shape().process())
                || (!loss.comesInLumps() && job.stragglers().wasHostBoundBy(loss.since()) && HostBound.mayDrift(job));
        return drifts && !(main.shape().hasLostSpeed() && main.shape().isSlowerOnceAStep());
    }

    /** A job that had slowed before the evidence began is slower than its past whoever is suspected. */
    private boolean isNotAnEarlierLoss(Claim main, long since) {
        Loss further = Loss.onTopOf(main.account().loss(), job, since);
        return further == null
                || isLost(further, LIKELY_SIGMAS, FEW_OCCASIONS)
                || (main.holds() && (main.standsAlone() || main.shape().isSlowGpu()));
    }

    boolean passes(TrainingProcess process, SpikeTest delays) {
        if (delays.areLong()) {
            return passesLongDelays(process, delays);
        }
        double share = delays.lostShare();
        WorkState state = Objects.requireNonNull(process.work());
        Claim claim = claim(process, delays.since());
        if (claim != null || state.work().hasReached(Victims.RISING)) {
            return passes(process, delays.since(), share, share >= thresholds.minSlowdown)
                    && (claim == null
                            || claim.part() >= Claim.TWIN
                            || (claim.part() > LossAccount.MAX_WAITING_PART && claim.standsAlone()));
        }
        // Delays that come and go leave no profile.
        return mustDoWithoutPast(delays.since())
                && !HostBound.includes(process)
                && share >= (state.dataExcuse() == null ? thresholds.minSlowdown : MAX_LEAD);
    }

    /** These make CoMMA give up timing the peers' calls, so an account misses their waiting, and the pace must do. */
    private boolean passesLongDelays(TrainingProcess process, SpikeTest delays) {
        Loss loss = Loss.since(job, thresholds, delays.since());
        // In a long step, a pipeline's filling alone looks like a long delay, and its microbatches like a past.
        if (process.stage() != TrainingProcess.NO_STAGE
                && (loss == null
                        || loss.healthy().laps() < MIN_PAST_OF_A_STAGE
                        || loss.healthy().micros()
                                > MAX_LAP_OF_A_STAGE * (double) loss.healthy().laps())) {
            return false;
        }
        if (loss == null) {
            boolean isOnceAStep = job.stragglers().pace().longestLateLap() <= MAX_UNSEEN * delays.interval();
            return isOnceAStep && delays.lostShare() >= MIN_SHARE_OF_LONG_DELAYS && mustDoWithoutPast(delays.since());
        }
        if (OtherWork.hasChanged(loss.healthyFrom(), loss.since(), job)) {
            return false;
        }
        double irregular = Math.min(MAX_IRREGULAR_LOSS, 2 * loss.healthy().spread());
        boolean mayBeALead = job.stragglers().wasHostBoundBy(loss.since()) && delays.lostShare() < MAX_LEAD;
        return !mayBeALead
                && isLost(loss, SURE_SIGMAS, FEW_OCCASIONS)
                && loss.share() >= Math.max(delays.lostShare() / 2, irregular);
    }

    /**
     * The same for slow transfers, which cost nothing if compute hides them. Without a healthy past, their share of the
     * time must do.
     */
    boolean passesForLinks(long since, double share) {
        Loss loss = Loss.since(job, thresholds, since);
        if (loss == null) {
            return share >= thresholds.minCost && !Loss.isPending(job, thresholds, since);
        }
        // A link's evidence is dated from the start of a window that the fault may only have grazed.
        Loss main = mainLoss();
        return (isLost(loss, SIGMAS_FOR_LINKS, SEVERAL_OCCASIONS) && loss.goesOn(job))
                || (main != null && main.since() >= since && main.since() - since <= LINK_WINDOW);
    }

    /** Whether the job has surely lost about this share of its time since then. */
    boolean isMatched(long since, double share) {
        Loss loss = Loss.since(job, thresholds, since);
        return loss != null
                && isLost(loss, SURE_SIGMAS, SEVERAL_OCCASIONS)
                && loss.share() >= share / 2
                && loss.share() <= 2 * share;
    }

    /** Whether the account, if there is one, shows the loss on this process's node alone, and not for its data. */
    boolean standsAlone(TrainingProcess process, long since) {
        Claim claim = claim(process, since);
        claim = claim == null ? claimToMainLoss(process) : claim;
        return claim == null || (claim.standsAlone() && !claim.isDueToItsData());
    }

    /** Whether the job's main loss looks like slow storage, which leaves some CPU last. */
    boolean isLikeStorage() {
        Loss main = mainLoss();
        return main != null && main.isLikeStorage();
    }

    /** Whether the account speaks against a suspect that has returned, whose cost needs no new proof. */
    boolean isAnothers(TrainingProcess process, long since) {
        Claim claim = claim(process, since);
        return claim != null && (claim.account().loss().share() <= 0 || claim.isOutdone());
    }

    /** A job loses its past as it changes its work, as for an evaluation, and such a change moves its ranks about for a while, or for good where the CPUs set the pace. */
    private boolean mustDoWithoutPast(long since) {
        boolean isFromTheStart = since - job.firstSeen() <= thresholds.warmUp + SETTLING;
        return !Loss.isPending(job, thresholds, since)
                && (isFromTheStart
                        || (job.stragglers().comparedAt() - since >= SETTLING
                                && !job.stragglers().wasHostBoundBy(Long.MAX_VALUE)));
    }

    private boolean isLost(Loss loss, double sigmas, double occasions) {
        return loss.share() >= thresholds.minCost
                && loss.earlyShare() >= MIN_EARLY_LOSS * loss.share()
                && loss.likelySigmas() >= sigmas
                && loss.occasions() >= occasions;
    }

    private @Nullable Loss mainLoss() {
        if (!hasSoughtMainLoss) {
            mainLoss = Loss.clear(job, thresholds);
            hasSoughtMainLoss = true;
        }
        return mainLoss;
    }

    private @Nullable Claim claimToMainLoss(TrainingProcess process) {
        Loss main = mainLoss();
        return main == null ? null : claim(process, main.since());
    }

    private @Nullable Claim claim(TrainingProcess process, long since) {
        return accounts.computeIfAbsent(
                        since,
                        key -> Optional.ofNullable(Loss.since(job, thresholds, since))
                                .map(loss -> new LossAccount(job, loss)))
                .filter(account -> !Double.isNaN(account.part(process)))
                .map(account -> new Claim(new FaultShape(job, process, thresholds), account))
                .orElse(null);
    }
}
