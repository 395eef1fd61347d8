package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.ExcessProfile;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.SpikeTest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Decides which of the slow ranks are at fault. In order, a rank is spared if:
 *
 * <ol>
 *   <li>another's fault may explain it, as {@link Victims} tells;
 *   <li>it may have been waiting in calls that CoMMA did not time;
 *   <li>it has a {@link CommonExcess}, which belongs to the program.
 * </ol>
 *
 * <p>The last two are reported as a slowdown that cannot be placed. A rank with a {@link Holdup} is never common, and is a
 * victim only of another pipeline stage.
 */
final class SlowRankRule {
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
        Victims victims = new Victims(job);
        List<SlowRank> explained = found.stream().filter(victims::includes).toList();
        explained.forEach(rank -> rank.state().noteExplained(rank.lastSlowAt()));
        // A victim's evidence outlasts its culprit's by a few windows, so it must go on well beyond that.
        long afterwards = Math.max(AFTERWARDS, AFTERWARDS_STEPS * job.stepMicros());
        Map<Boolean, List<SlowRank>> byWaitedUnseen = found.stream()
                .filter(rank -> (rank.isHoldup() && !explained.contains(rank))
                        || rank.lastSlowAt() - rank.state().explainedAt() > (rank.isNamedIn(job) ? 0 : afterwards))
                .collect(Collectors.partitioningBy(
                        rank -> !rank.needsNoTimedWaits() && Coverage.mayHaveWaitedUnseen(rank.process())));
        List<SlowRank> unplaced = new ArrayList<>(byWaitedUnseen.getOrDefault(true, List.of()));

        List<SlowRank> seen = byWaitedUnseen.getOrDefault(false, List.of());
        CommonExcess common = new CommonExcess(job, tick);
        seen.forEach(common::review);
        Map<Node, List<SlowRank>> byNode = new LinkedHashMap<>();
        for (SlowRank rank : seen) {
            if (common.includes(rank)) {
                unplaced.add(rank);
            } else {
                byNode.computeIfAbsent(rank.node(), node -> new ArrayList<>()).add(rank);
            }
        }
        return new Outcome(
                byNode.values().stream().map(this::caseAgainstNode).toList(),
                unplaced.stream().map(SlowRank::process).toList());
    }

    private SlowNode.Case caseAgainstNode(List<SlowRank> ranks) {
        SlowRank.Measure best =
                Collections.min(ranks, Comparator.comparing(SlowRank::measure)).measure();
        List<SlowRank> alike =
                ranks.stream().filter(rank -> rank.measure() == best).toList();
        SlowRank worst = Collections.max(alike, Comparator.comparingDouble(SlowRank::share));
        // Ranks that are alike may be waiting for one of them in calls that CoMMA does not record.
        boolean mayWaitForOne = alike.size() > 1;
        List<TrainingProcess> named = tellsRanks(worst) && !mayWaitForOne
                ? alike.stream().map(SlowRank::process).toList()
                : List.of();
        // Without it, the job would still wait for whichever healthy rank is slowest at each step.
        double slack = worst.isOwnWork()
                ? job.stragglers()
                        .group(Window.role(worst.process(), worst.state()))
                        .imbalance()
                : 0;
        double share = share(worst);
        return StragglerText.slowRanks(worst, named, onset(worst), Math.max(share / Victims.EXPLAINS, share - slack));
    }

    /** Without a healthy pace this is all that is known of the cost, and overlapped calls distort the sum over all sites. */
    private double share(SlowRank rank) {
        ExcessProfile profile = rank.state().profile();
        boolean isSlowGpu = rank.isOwnWork() && profile != null && profile.even() >= FaultShape.MIN_CLEAR_SHARE;
        // A pipeline's stage has slack, which makes that estimate too high.
        boolean isBetter = isSlowGpu
                && rank.process().stage() == TrainingProcess.NO_STAGE
                && Loss.since(job, tick.thresholds(), rank.since()) == null;
        return profile != null && isBetter && profile.least() > 0 ? profile.least() : rank.share();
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
        if (neighbours.stream()
                        .anyMatch(other ->
                                other.holdup() != null && !other.holdup().isLateHost())
                && Coverage.showsOnlyItsNode(worst.process())) {
            return false;
        }
        return switch (worst.measure()) {
            case OWN_PAST -> false;
            case LOST_TIME ->
                !Coverage.showsOnlyItsNode(worst.process())
                        && Objects.requireNonNull(worst.state().holdup()).isAlone();
            case LATE_HOST ->
                worst.state().holdup() == null || worst.state().holdup().isAlone();
            case SPIKES ->
                !Coverage.showsOnlyItsNode(worst.process())
                        && neighbours.stream()
                                .map(WorkState::spikes)
                                .noneMatch(other -> other != null
                                        && other.sharesDelaysWith(Objects.requireNonNull(worst.spikes())));
            case STRETCH, LATENESS -> !Coverage.showsOnlyItsNode(worst.process());
            case SPEED ->
                (!Coverage.showsOnlyItsNode(worst.process()) || worst.state().showsOwnArrivals())
                        && neighbours.stream()
                                .allMatch(other -> !other.speed().isConfirmed()
                                        && Victims.ALIKE * other.speed().level()
                                                < worst.figures().excess());
            case WORK ->
                neighbours.stream()
                        .allMatch(
                                other -> Victims.ALIKE * other.work().figures().lostShare() < worst.share());
        };
    }
}
