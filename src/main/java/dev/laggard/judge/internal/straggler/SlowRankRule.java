package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Coverage;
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
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of the slow ranks are at fault. In order, a rank is spared if:
 *
 * <ol>
 *   <li>a far slower rank holds the job up anyway, and may explain it;
 *   <li>it is on the first node of a tree, which looks late whenever a node below it is;
 *   <li>it may have been waiting in calls that CoMMA did not time;
 *   <li>its excess is common among its peers' nodes, and so belongs to the program.
 * </ol>
 *
 * <p>The last two are reported as a slowdown that cannot be placed.
 */
final class SlowRankRule {
    /** A victim can look slow by a part of its culprit's excess. Tuned on the scorecard. */
    private static final double EXPLAINS = 2;
    /** A test at this part of its threshold may soon name its rank, which must be able to explain others by then. */
    private static final double RISING = 0.4;
    /** Two ranks are as slow as each other within this factor. */
    private static final double ALIKE = 2;
    /** Ranks turned slow together if their evidence began within this time, or this many steps. */
    private static final long TOGETHER = 20 * SECOND;

    private static final int TOGETHER_STEPS = 5;
    /** A rank that was explained by another needs fresh evidence for this long, or this many steps. */
    private static final long AFTERWARDS = 10 * SECOND;

    private static final int AFTERWARDS_STEPS = 4;

    record Outcome(List<SlowNode.Case> cases, List<TrainingProcess> unplaced) {}

    private final TrainingJob job;
    private final Tick tick;

    SlowRankRule(TrainingJob job, Tick tick) {
        this.job = job;
        this.tick = tick;
    }

    Outcome evaluate() {
        List<SlowRank> found = new SlowRankFinder(job, tick).find();
        if (found.isEmpty()) {
            return new Outcome(List.of(), List.of());
        }
        Map<Node, Double> byWork =
                risingShares(WorkState::work, test -> test.figures().lostShare());
        Map<Node, Double> byLateness = risingShares(WorkState::lateness, test -> Math.expm1(test.level()));
        found.stream()
                .filter(rank -> isExplained(rank, byWork, byLateness) || isLateTreeRoot(rank, byWork))
                .forEach(rank -> rank.state().noteExplained(rank.lastSlowAt()));
        // A victim's evidence outlasts its culprit's by a few windows, so it must go on well beyond that.
        long afterwards = Math.max(AFTERWARDS, AFTERWARDS_STEPS * job.stepMicros());
        Map<Boolean, List<SlowRank>> byWaitedUnseen = found.stream()
                .filter(rank ->
                        rank.lastSlowAt() - rank.state().explainedAt() > (isNamed(rank.node()) ? 0 : afterwards))
                .collect(Collectors.partitioningBy(rank -> Coverage.mayHaveWaitedUnseen(rank.process())));
        List<SlowRank> unplaced = new ArrayList<>(byWaitedUnseen.getOrDefault(true, List.of()));

        List<SlowRank> seen = byWaitedUnseen.getOrDefault(false, List.of());
        noteCommon(seen);
        Map<Node, List<SlowRank>> byNode = new LinkedHashMap<>();
        for (SlowRank rank : seen) {
            if (rank.state().isCommon(rank.since()) && !isNamed(rank.node())) {
                unplaced.add(rank);
            } else {
                byNode.computeIfAbsent(rank.node(), node -> new ArrayList<>()).add(rank);
            }
        }
        return new Outcome(
                byNode.values().stream().map(this::caseAgainstNode).toList(),
                unplaced.stream().map(SlowRank::process).toList());
    }

    /** For each node with a test that is rising or higher, the greatest share of the time that one has measured. */
    private Map<Node, Double> risingShares(
            Function<WorkState, @Nullable Cusum> measure, ToDoubleFunction<Cusum> share) {
        Map<Node, Double> shares = new HashMap<>();
        for (TrainingProcess process : job.processes()) {
            WorkState state = process.work();
            Cusum test = state == null ? null : measure.apply(state);
            if (test != null && test.hasReached(RISING) && Coverage.isRecent(test.measuredAt(), job)) {
                shares.merge(process.node(), share.applyAsDouble(test), Math::max);
            }
        }
        return shares;
    }

    private boolean isExplained(SlowRank rank, Map<Node, Double> byWork, Map<Node, Double> byLateness) {
        if (rank.measure() == SlowRank.Measure.LATENESS) {
            // Whoever waits for the culprit is late in its other communicators, so only the latest node is named.
            return byWork.keySet().stream().anyMatch(node -> node != rank.node())
                    || byLateness.entrySet().stream()
                            .anyMatch(other -> other.getKey() == rank.node()
                                    ? other.getValue() > ALIKE * rank.figures().lostShare()
                                    : ALIKE * other.getValue() > rank.figures().lostShare());
        }
        boolean named = isNamed(rank.node());
        return byWork.entrySet().stream()
                .filter(other -> !named || other.getKey() == rank.node())
                .anyMatch(other -> other.getValue() > EXPLAINS * rank.share());
    }

    /** Its share must stand well above what the slowest of the healthy nodes below it would give it. */
    private boolean isLateTreeRoot(SlowRank rank, Map<Node, Double> byWork) {
        if (!TreeRoot.includes(rank.process())) {
            return false;
        }
        double imbalance = job.stragglers()
                .group(Window.role(rank.process(), rank.state()))
                .imbalance();
        return rank.share() < ALIKE * imbalance
                || job.processes().stream()
                        .anyMatch(other -> other.node() != rank.node()
                                && (byWork.containsKey(other.node()) || keepsSpiking(other)));
    }

    private boolean keepsSpiking(TrainingProcess process) {
        WorkState state = process.work();
        SpikeTest test = state == null ? null : state.spikes();
        return test != null && test.score() >= RISING * SpikeCounter.threshold(job, tick.thresholds());
    }

    private boolean isNamed(Node node) {
        SlowNode known = job.stragglers().slowNode(node.instance(), Suspect.Cause.COMPUTE);
        return known != null && known.isNamed();
    }

    /**
     * Marks ranks that turned slow together on every node of a stage, or on several nodes that are half of them or
     * more, unless the job slowed when they did.
     */
    private void noteCommon(List<SlowRank> ranks) {
        long together = Math.max(TOGETHER, TOGETHER_STEPS * job.stepMicros());
        Map<List<Object>, Boolean> byStageAndOnset = new HashMap<>();
        for (SlowRank rank : ranks) {
            if (rank.state().isCommon(rank.since()) || isNamed(rank.node())) {
                continue;
            }
            int stage = rank.process().stage();
            boolean common = byStageAndOnset.computeIfAbsent(List.of((long) stage, rank.since(), rank.node()), key -> {
                List<TrainingProcess> peers = job.processes(process -> process.stage() == stage);
                int nodes = TrainingJob.countNodes(peers);
                int slow = TrainingJob.countNodes(peers.stream()
                        .filter(peer -> peer.node() == rank.node() || turnedSlow(peer, rank.since(), together))
                        .toList());
                if (isUnseenGroup(peers, rank, together)) {
                    return true;
                }
                return slow > 1
                        && 2 * slow >= nodes
                        && (slow == nodes || !new PaceCheck(job, tick.thresholds()).slowedAt(rank.since()));
            });
            if (common) {
                rank.state().noteCommon(rank.since());
            }
        }
    }

    /**
     * Ranks that exchange in calls which CoMMA does not record, as under DeepEP, all look as slow as the slowest of
     * them. Such a group is a run of neighbouring ranks, and if it spans nodes, none of them can be named.
     */
    private static boolean isUnseenGroup(List<TrainingProcess> peers, SlowRank rank, long together) {
        int size = rank.node().processes().size();
        int first = rank.process().rank() - rank.process().rank() % (2 * size);
        List<TrainingProcess> pair = peers.stream()
                .filter(peer -> peer.rank() >= first && peer.rank() < first + 2 * size)
                .toList();
        return rank.process().stage() == TrainingProcess.NO_STAGE
                && TrainingJob.countNodes(pair) == 2
                && pair.stream()
                        .noneMatch(peer ->
                                Coverage.any(peer, member -> !member.sendPeers().isEmpty()))
                && pair.stream().allMatch(peer -> turnedSlow(peer, rank.since(), together));
    }

    private static boolean turnedSlow(TrainingProcess process, long time, long within) {
        WorkState state = process.work();
        return state != null
                && state.work().hasReached(RISING)
                && Math.abs(state.work().since() - time) <= within;
    }

    private SlowNode.Case caseAgainstNode(List<SlowRank> ranks) {
        SlowRank.Measure best =
                Collections.min(ranks, Comparator.comparing(SlowRank::measure)).measure();
        List<SlowRank> alike =
                ranks.stream().filter(rank -> rank.measure() == best).toList();
        SlowRank worst = Collections.max(alike, Comparator.comparingDouble(SlowRank::share));
        // Ranks that are all alike may be waiting for one of them in calls that CoMMA does not record.
        boolean wholeNode =
                alike.size() > 1 && alike.size() == worst.node().processes().size();
        List<TrainingProcess> named = tellsRanks(worst) && !wholeNode
                ? alike.stream().map(SlowRank::process).toList()
                : List.of();
        // Without it, the job would still wait for whichever healthy rank is slowest at each step.
        double slack = best == SlowRank.Measure.WORK
                ? job.stragglers()
                        .group(Window.role(worst.process(), worst.state()))
                        .imbalance()
                : 0;
        return StragglerText.slowRanks(
                worst, named, onset(worst), Math.max(worst.share() / EXPLAINS, worst.share() - slack));
    }

    /** A fault that comes and goes began with its first delay, and not with its latest spell. */
    private long onset(SlowRank rank) {
        SpikeTest spikes = rank.state().spikes();
        boolean earlier = spikes != null && spikes.score() > 0 && spikes.spikes() > 1 && spikes.since() < rank.since();
        return spikes != null && earlier && new PaceCheck(job, tick.thresholds()).before(spikes.since()) != null
                ? spikes.since()
                : rank.since();
    }

    /** Where a slow GPU makes its neighbours look slow, it is named only if it stands well above them. */
    private static boolean tellsRanks(SlowRank worst) {
        List<WorkState> neighbours = worst.node().processes().stream()
                .filter(other -> other != worst.process())
                .map(TrainingProcess::work)
                .filter(Objects::nonNull)
                .toList();
        if (neighbours.isEmpty()) {
            return true;
        }
        return switch (worst.measure()) {
            case OWN_PAST -> false;
            case SPIKES, LATENESS -> !Coverage.showsOnlyItsNode(worst.process());
            case WORK ->
                !Coverage.showsOnlyItsNode(worst.process())
                        || neighbours.stream()
                                .allMatch(
                                        other -> ALIKE * other.work().figures().lostShare() < worst.share());
        };
    }
}
