package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.ExcessProfile;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.Timesheet;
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
 * Checks that a rank which looks slow costs the job time. The job must have lost time since the evidence began, and the
 * {@link LossAccount} must show that time in this rank's own work. Where there is no healthy past to compare with, the
 * excess must at least look like a fault, and not like the rank's place in the job.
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
    /** A rank's part of the loss is at least this far above that of the ranks that wait. Tuned on the scorecard, like the next four. */
    private static final double MIN_LEAD = 0.3;
    /** A rank that waits unseen for the culprit has under half of its part, or two thirds on the same node. */
    private static final double OF_A_RIVAL = 0.45;

    private static final double OF_A_NEIGHBOUR = 0.65;
    /** Another rank with this much of its part has as good a claim. A rank with less than this of the loss needs as much of any rival's part, unless its GPU is slow. */
    private static final double TWIN = 0.75;
    /** Slack in the job can hide most of an excess, but a loss this many times smaller is the wandering of its pace. */
    private static final double MAX_PART = 7;
    /** A loss this many times a faint excess has some other cause. */
    private static final double MAX_UNSEEN = 3;
    /** A rank's place in the job can cost it a few percent. */
    static final double MIN_CLEAR_SHARE = 0.07;

    private static final double MIN_CLEAR_SHARE_WITH_DATA = 0.09;
    /** The root of a tree, or a rank with more data, can look slow by up to this part of the time. */
    private static final double MAX_LEAD = 0.15;
    /** Uneven data alone can make a rank look this much slower at most of its call sites. */
    private static final double MIN_EVEN_WITH_DATA = 0.04;
    /** Without a past, long delays must take this part of the time. */
    private static final double MIN_SHARE_OF_LONG_DELAYS = 0.4;

    /** Laps that hold uneven parts of a long step can seem to lose twice their spread, up to this. */
    private static final double MAX_IRREGULAR_LOSS = 0.6;

    private static final long LINK_WINDOW = 10 * SECOND;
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
        return account(process, since) != null;
    }

    /** @param isExact whether nothing but a fault can move the measure that found the excess */
    boolean passes(TrainingProcess process, long since, double share, boolean isExact) {
        LossAccount account = accountOfItsLoss(process, since);
        boolean drifts = HostBound.includes(process, job);
        boolean mayBeALead = drifts || (share < MAX_LEAD && TreeRoot.includes(process));
        if (account == null) {
            return !mayBeALead
                    && !Coverage.mayOverstate(process, share)
                    && share >= (isUneven(process) ? MIN_CLEAR_SHARE_WITH_DATA : MIN_CLEAR_SHARE)
                    && mustDoWithoutPast(since)
                    && looksLikeAFault(process, share);
        }
        Loss loss = account.loss();
        boolean isLost = isLost(
                loss,
                (isExact && !mayBeALead) ? LIKELY_SIGMAS : SURE_SIGMAS,
                (isExact && !(isUneven(process) && account.part(process) > 2)) ? FEW_OCCASIONS : SEVERAL_OCCASIONS);
        if (isHotExpert(process)) {
            return false;
        }
        if (!mayBeALead && isSecondSlowGpu(process, share) && (!isLost || account.part(process) > MAX_PART)) {
            return true;
        }
        return isLost
                && !loss.beginsWithAHiccup()
                && (isExact || loss.share() <= MAX_UNSEEN * share)
                && (!drifts || HostBound.canExplain(process, account, thresholds))
                && tookTheLoss(process, account)
                && isNotAnEarlierLoss(process, since);
    }

    private static boolean isUneven(TrainingProcess process) {
        return Objects.requireNonNull(process.work()).dataExcuse() != null;
    }

    /** Evidence can begin with a chance delay, or be a habit. If the job slowed well after that, it is this loss that counts. */
    private @Nullable LossAccount accountOfItsLoss(TrainingProcess process, long since) {
        LossAccount account = account(process, since);
        Loss main = account == null ? null : mainLoss();
        boolean isLater = main != null
                && main.since() - since
                        > Loss.CLEAR_OCCASIONS
                                * main.healthy().micros()
                                / main.healthy().laps();
        return main != null && isLater ? Objects.requireNonNullElse(account(process, main.since()), account) : account;
    }

    /** A job that had slowed before the evidence began is slower than its past whoever is suspected. */
    private boolean isNotAnEarlierLoss(TrainingProcess process, long since) {
        Loss main = mainLoss();
        LossAccount account = main == null ? null : account(process, main.since());
        if (main == null || account == null) {
            return true;
        }

        Loss further = Loss.onTopOf(main, job, since);
        return further == null
                || isLost(further, LIKELY_SIGMAS, FEW_OCCASIONS)
                || (tookTheLoss(process, account) && (standsAlone(process, account) || isSlowGpu(process)));
    }

    /** Evidence can begin well after a rank's data grew, so this goes by the job's main loss. */
    private boolean isHotExpert(TrainingProcess process) {
        Loss loss = Objects.requireNonNull(process.work()).dataExcuse() == null ? null : mainLoss();
        LossAccount account = loss == null ? null : account(process, loss.since());
        return account != null && account.isDueToData(other -> other == process);
    }

    private @Nullable Loss mainLoss() {
        if (!hasSoughtMainLoss) {
            mainLoss = Loss.clear(job, thresholds);
            hasSoughtMainLoss = true;
        }
        return mainLoss;
    }

    /** While the job waits for one suspect, another adds little to the loss, but would take its place after a drain. */
    private boolean isSecondSlowGpu(TrainingProcess process, double share) {
        WorkState state = Objects.requireNonNull(process.work());
        ExcessProfile profile = state.profile();
        return job.incidents().isOpen(Kind.STRAGGLERS)
                && state.speed().hasReached(Victims.RISING)
                && profile != null
                && share >= MIN_CLEAR_SHARE
                && profile.even() >= Math.max(MIN_CLEAR_SHARE, share / 2);
    }

    /** Long delays make CoMMA give up timing the peers' calls, so the account misses their waiting, and the pace must do. */
    boolean passes(TrainingProcess process, SpikeTest delays) {
        double share = delays.lostShare();
        WorkState state = Objects.requireNonNull(process.work());
        if (delays.areLong()) {
            Loss loss = Loss.since(job, thresholds, delays.since());
            // In a step of minutes, a pipeline's filling alone looks like a long delay.
            return loss == null
                    ? process.stage() == TrainingProcess.NO_STAGE
                            && share >= MIN_SHARE_OF_LONG_DELAYS
                            && mustDoWithoutPast(delays.since())
                    : isLost(loss, SURE_SIGMAS, FEW_OCCASIONS)
                            && loss.share()
                                    >= Math.max(
                                            share / 2,
                                            Math.min(
                                                    MAX_IRREGULAR_LOSS,
                                                    2 * loss.healthy().spread()));
        }
        LossAccount account = account(process, delays.since());
        if (account != null || state.work().hasReached(Victims.RISING)) {
            return passes(process, delays.since(), share, share >= thresholds.minSlowdown)
                    && (account == null
                            || account.part(process) >= TWIN
                            || (account.part(process) > HoldupFinder.MAX_WAITING_PART
                                    && standsAlone(process, account)));
        }
        // Delays that come and go leave no profile.
        return mustDoWithoutPast(delays.since())
                && !HostBound.includes(process, job)
                && share >= (state.dataExcuse() == null ? thresholds.minSlowdown : MAX_LEAD);
    }

    /**
     * The same for slow transfers, which cost nothing if compute hides them. Without a healthy past, their share of the
     * time must do.
     */
    boolean passesForLinks(long since, double share) {
        Loss loss = Loss.since(job, thresholds, since);
        return loss == null
                ? share >= thresholds.minCost && !Loss.isPending(job, thresholds, since)
                : isLost(loss, SIGMAS_FOR_LINKS, SEVERAL_OCCASIONS) || mainLossBeganSoonAfter(since);
    }

    /** A link's evidence is dated from the start of a window that the fault may only have grazed. */
    private boolean mainLossBeganSoonAfter(long since) {
        Loss main = mainLoss();
        return main != null && main.since() >= since && main.since() - since <= LINK_WINDOW;
    }

    /** Whether the job has surely lost about this share of its time since then. */
    boolean isMatched(long since, double share) {
        Loss loss = Loss.since(job, thresholds, since);
        return loss != null
                && isLost(loss, SURE_SIGMAS, SEVERAL_OCCASIONS)
                && loss.share() >= share / 2
                && loss.share() <= 2 * share;
    }

    /** A job loses its past as it changes its work, as for an evaluation, and such a change moves its ranks about for a while. */
    private boolean mustDoWithoutPast(long since) {
        boolean isFromTheStart = since - job.firstSeen() <= thresholds.warmUp + SETTLING;
        return !Loss.isPending(job, thresholds, since)
                && (isFromTheStart || job.stragglers().comparedAt() - since >= SETTLING);
    }

    private boolean isLost(Loss loss, double sigmas, double occasions) {
        return loss.share() >= thresholds.minCost
                && loss.earlyShare() >= MIN_EARLY_LOSS * loss.share()
                && loss.likelySigmas() >= sigmas
                && loss.occasions() >= occasions;
    }

    /** Whether the account, if there is one, shows the loss on this process's node well above any other. */
    boolean standsAlone(TrainingProcess process, long since) {
        Loss main = mainLoss();
        LossAccount account = account(process, since);
        account = account == null && main != null ? account(process, main.since()) : account;
        return account == null || (standsAlone(process, account) && !account.isDueToData(other -> other == process));
    }

    private static boolean standsAlone(TrainingProcess process, LossAccount account) {
        double rival = account.greatestRival(other -> other.node() != process.node());
        return !(rival >= TWIN * account.greatestPart(other -> other.node() == process.node()));
    }

    /** Whether the account speaks against a suspect that has returned, whose cost needs no new proof. */
    boolean isAnothers(TrainingProcess process, long since) {
        LossAccount account = account(process, since);
        return account != null && (account.loss().share() <= 0 || isOutdone(process, account));
    }

    private @Nullable LossAccount account(TrainingProcess process, long since) {
        return accounts.computeIfAbsent(
                        since,
                        key -> Optional.ofNullable(Loss.since(job, thresholds, since))
                                .map(loss -> new LossAccount(job, loss)))
                .filter(account -> !Double.isNaN(account.part(process)))
                .orElse(null);
    }

    private boolean tookTheLoss(TrainingProcess process, LossAccount account) {
        double part = account.part(process);
        double twin =
                account.greatestRival(other -> other.node() != process.node() && other.stage() == process.stage());
        return part - account.waitingPart(process) >= MIN_LEAD
                && (part <= MAX_PART || job.incidents().isOpen(Kind.STRAGGLERS))
                && !isOutdone(process, account)
                && !account.isDueToData(other -> account.part(other) >= TWIN * part)
                && !(twin >= TWIN * part && hasOneDelay(process))
                && (isSlowGpu(process)
                        || (isUncommon(part, account)
                                && (part >= TWIN || account.occasions(process) >= 2 * SEVERAL_OCCASIONS)));
    }

    /** What most nodes have, as when each holds a copy of a hot expert, is the fault of none. */
    private boolean isUncommon(double part, LossAccount account) {
        long alike = account.worstOfEachNode().stream()
                .filter(entry -> entry.part() >= TWIN * part)
                .count();
        return alike <= 2 || 2 * alike <= job.nodeCount();
    }

    private static boolean isSlowGpu(TrainingProcess process) {
        WorkState state = Objects.requireNonNull(process.work());
        ExcessProfile profile = state.profile();
        return state.speed().hasReached(Victims.RISING)
                || (profile != null && !isUneven(process) && profile.even() >= MIN_CLEAR_SHARE);
    }

    private static boolean isOutdone(TrainingProcess process, LossAccount account) {
        double part = account.part(process);
        return part
                        < ((part >= TWIN || isSlowGpu(process)) ? OF_A_RIVAL : TWIN)
                                * account.greatestRival(other -> other.node() != process.node())
                || part < OF_A_NEIGHBOUR * account.greatestPart(other -> other.node() == process.node());
    }

    /** Two hosts do not fail at one moment. If two nodes are delayed at one place in the step, one waits there unseen. */
    private boolean hasOneDelay(TrainingProcess process) {
        WorkState state = Objects.requireNonNull(process.work());
        ExcessProfile profile = state.profile();
        double share = state.work().figures().lostShare();
        return !state.speed().hasReached(Victims.RISING)
                && (profile == null || (2 * profile.even() < share && 2 * profile.lumped(stepMicros()) >= share));
    }

    /** A slow GPU is slow at most call sites, and a slow host loses its time in one long delay. */
    private boolean looksLikeAFault(TrainingProcess process, double share) {
        WorkState state = Objects.requireNonNull(process.work());
        ExcessProfile profile = state.profile();
        if (profile == null) {
            return false;
        }
        Timesheet.Row all = Timesheet.Row.sum(state.timesheet().rows(0, Long.MAX_VALUE));
        double lumped = profile.lumped(stepMicros()) - all.uneven() / all.span();
        if (isUneven(process) && hasTwinsOnOtherNodes(process, profile)) {
            return false;
        }
        return profile.even() >= Math.max(state.dataExcuse() == null ? 0 : MIN_EVEN_WITH_DATA, share / 2)
                || lumped >= Math.max(MIN_CLEAR_SHARE, share / 3);
    }

    /** Each group of an all-to-all has a rank with the same experts or tables, which are as popular there. */
    private boolean hasTwinsOnOtherNodes(TrainingProcess process, ExcessProfile profile) {
        return profile.even() >= MIN_EVEN_WITH_DATA
                && !job.processes(other -> {
                            WorkState state = other.work();
                            ExcessProfile others = state == null ? null : state.profile();
                            return other.node() != process.node()
                                    && others != null
                                    && others.even() >= TWIN * profile.even();
                        })
                        .isEmpty();
    }

    private long stepMicros() {
        return job.stepMicros() > 0 ? job.stepMicros() : thresholds.minSlice;
    }
}
