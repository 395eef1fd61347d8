package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Holdup;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.SpikeTest;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Lists the ranks whose tests have reached their thresholds and that cost the job time.
 *
 * <p>Evidence names a rank once it passes the {@link CostTest}, and evidence that long fails to becomes the rank's habit.
 * A rank that was named lately needs half the evidence, and no new proof of its cost.
 */
final class SlowRankFinder {
    private static final double EVIDENCE_FOR_A_RETURN = 0.5;
    /** Evidence that began with a loss of its own size is seldom the job's usual noise. */
    private static final double EVIDENCE_WITH_A_LOSS = 0.75;
    /** Evidence that has shown no cost in this long, and this many steps, is not held against later changes of pace. */
    private static final long PATIENCE = 120 * SECOND;

    private static final int PATIENCE_STEPS = 30;
    private static final int PATIENCE_DELAYS = 12;

    /** Once the pace from before it is forgotten, or where data can move it, such evidence counts again only if it grows this many times. */
    private static final double GROWTH_WITHOUT_PACE = 3;

    private final TrainingJob job;
    private final Tick tick;
    private final PaceCheck pace;
    private final CostTest cost;
    private final LatenessCost latenessCost;
    private final Map<Long, Boolean> pastsOfOtherWork = new HashMap<>();

    SlowRankFinder(TrainingJob job, Tick tick) {
        this.job = job;
        this.tick = tick;
        this.cost = new CostTest(job, tick.thresholds());
        this.pace = new PaceCheck(job, tick.thresholds());
        this.latenessCost = new LatenessCost(job, pace, cost);
    }

    /** Each process at most once, by the most exact measure that finds it. */
    List<SlowRank> find() {
        List<SlowRank> found = byTests();
        List<SlowRank> stretched = StretchRule.find(job, tick.thresholds());
        if (!stretched.isEmpty()
                && found.stream().noneMatch(rank -> isPlacedOn(stretched.get(0).node(), rank))) {
            // What the other tests made of the few timed calls is then only its victims' waiting.
            return stretched;
        }
        return found.isEmpty() ? new FrontierLagRule(job, tick).find() : found;
    }

    private static boolean isPlacedOn(Node node, SlowRank rank) {
        return rank.node() == node && !Coverage.mayHaveWaitedUnseen(rank.process());
    }

    private List<SlowRank> byTests() {
        Set<Integer> rolesOnOneNode = rolesOnOneNode();
        boolean hasRecovered = pace.hasRecovered();
        List<SlowRank> found = new ArrayList<>();
        for (TrainingProcess process : job.processes()) {
            WorkState state = process.work();
            if (state == null) {
                continue;
            }
            if (hasRecovered && !job.stragglers().isNamed(process.node(), Suspect.Cause.COMPUTE)) {
                state.dropExplainedEvidence();
            }
            int role = Window.role(process, state);
            Cusum drift =
                    rolesOnOneNode.contains(role) ? job.stragglers().group(role).drift() : null;
            if (drift != null && !drift.isConfirmed() && drift.hasReached(0) && hasOtherPast(drift)) {

                drift.drop();
            }
            SpikeTest spikes = state.spikes();
            Cusum lateness = state.lateness();
            Holdup holdup = state.holdup();
            boolean spiky = spikes != null && stands(spikes, process);
            boolean slowWork = stands(state.work(), process, false, () -> costsTime(state.work(), process, false));
            if (hasSlowGpu(process, state)) {
                SlowRank rank = SlowRank.of(process, SlowRank.Measure.SPEED, state.speed());
                found.add(slowWork ? rank.spanning(state.work()) : rank);
            } else if (slowWork) {
                found.add(SlowRank.of(process, SlowRank.Measure.WORK, state.work()));
            } else if (drift != null
                    && stands(
                            drift,
                            process,
                            false,
                            () -> explainsTheLoss(drift) && cost.standsAlone(process, drift.since()))) {
                found.add(SlowRank.of(process, SlowRank.Measure.OWN_PAST, drift));
            } else if (spikes != null && spiky) {
                found.add(SlowRank.of(process, spikes));
            } else if (holdup != null) {
                found.add(SlowRank.of(process, holdup));
            } else if (lateness != null
                    && stands(
                            lateness,
                            process,
                            Coverage.any(process, Coverage::lacksArrivals),
                            () -> latenessCost.passes(process, lateness))
                    && !hasRecovered
                    && (wasNamedLately(process) || latenessCost.passes(process, lateness))) {
                found.add(SlowRank.of(process, SlowRank.Measure.LATENESS, lateness));
            }
        }
        return found;
    }

    /** Whether its past, or the time since, may be of an evaluation. */
    private boolean hasOtherPast(Cusum drift) {
        return pastsOfOtherWork.computeIfAbsent(
                drift.since(),
                since -> OtherWork.hasChanged(since - Loss.BASELINE_LAPS * job.stepMicros(), since, job));
    }

    private boolean hasSlowGpu(TrainingProcess process, WorkState state) {
        Cusum speed = state.speed();
        // Speed is measured against the rank's own habit, which only uneven data can change.
        boolean isExact = state.dataExcuse() == null;
        return stands(
                speed,
                process,
                speed.figures().lostShare() >= FaultShape.MIN_CLEAR_SHARE,
                () -> state.isSlowEverywhere(EVIDENCE_WITH_A_LOSS) && costsTime(speed, process, isExact));
    }

    /** @param mayBeSooner false for a measure that any slowdown of the whole job moves about as it begins */
    private boolean stands(Cusum test, TrainingProcess process, boolean mayBeSooner, BooleanSupplier costsTime) {
        if (!test.isConfirmed() && test.hasReached(EVIDENCE_FOR_A_RETURN) && isPastWarmUp(test.lastSlowAt())) {
            if (wasNamedLately(process)
                    ? !test.isDismissed() && !cost.isAnothers(process, test.since())
                    : isEnough(test, mayBeSooner) && !test.isDismissed() && costsTime.getAsBoolean()) {
                test.confirm();
            } else if (isOverdue(test.since(), test.lastSlowAt())) {
                test.dismiss();
            }
        }
        return test.isConfirmed() && Coverage.isRecent(test.measuredAt(), job);
    }

    private boolean isEnough(Cusum test, boolean mayBeSooner) {
        return test.hasReached(1) || (mayBeSooner && test.hasReached(EVIDENCE_WITH_A_LOSS) && explainsTheLoss(test));
    }

    private boolean isOverdue(long since, long lastSlowAt) {
        return lastSlowAt - since > Math.max(PATIENCE, PATIENCE_STEPS * job.stepMicros());
    }

    private boolean costsTime(Cusum test, TrainingProcess process, boolean isExact) {
        double share = test.figures().lostShare();
        boolean canProveGrowth = cost.hasPast(process, test.since())
                && Objects.requireNonNull(process.work()).dataExcuse() == null;
        return (canProveGrowth || !test.isHabit(GROWTH_WITHOUT_PACE))
                && cost.passes(process, test.since(), share, isExact || share >= FaultShape.MIN_CLEAR_SHARE);
    }

    private boolean explainsTheLoss(Cusum test) {
        return pace.slowedAt(test.since())
                && pace.slowedAsMuchAs(test.since(), test.figures().lostShare());
    }

    private boolean stands(SpikeTest test, TrainingProcess process) {
        if (test.isConfirmed()
                || test.score() < EVIDENCE_FOR_A_RETURN * SpikeCounter.threshold(job, tick.thresholds())) {
            return test.isConfirmed();
        }
        double part = wasNamedLately(process)
                ? EVIDENCE_FOR_A_RETURN
                : cost.isMatched(test.since(), test.lostShare()) ? EVIDENCE_WITH_A_LOSS : 1;

        if (test.score() >= part * SpikeCounter.threshold(job, tick.thresholds()) && isPastWarmUp(test.lastSpikeAt())) {
            if (test.lostShare() >= tick.thresholds().minCost && cost.passes(process, test)) {
                test.confirm();
            } else if (test.spikes() > PATIENCE_DELAYS && isOverdue(test.since(), test.lastSpikeAt())) {
                test.dismiss();
            }
        }
        return test.isConfirmed();
    }

    private boolean wasNamedLately(TrainingProcess process) {
        SlowNode known = job.stragglers().slowNode(process.node().instance(), Suspect.Cause.COMPUTE);
        if (known == null) {
            return false;
        }
        List<Suspect.Worker> named = known.latest().suspect().processes();
        return named.isEmpty()
                || named.stream().anyMatch(one -> one.pid() == process.source().pid());
    }

    /** A cold cache or a compilation slows one node for a while, so evidence must go on after the warm-up. */
    private boolean isPastWarmUp(long lastSlowAt) {
        return lastSlowAt - job.firstSeen() > tick.thresholds().warmUp + 2 * job.stepMicros();
    }

    /** The pipeline stages that have no peer on another node. */
    private Set<Integer> rolesOnOneNode() {
        Map<Integer, Node> firstNode = new HashMap<>();
        Set<Integer> spread = new HashSet<>();
        for (TrainingProcess process : job.processes()) {
            WorkState state = process.work();
            if (state != null && process.stage() != TrainingProcess.NO_STAGE) {
                int role = Window.role(process, state);
                if (firstNode.computeIfAbsent(role, key -> process.node()) != process.node()) {
                    spread.add(role);
                }
            }
        }
        firstNode.keySet().removeAll(spread);
        return firstNode.keySet();
    }
}
