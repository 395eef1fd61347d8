package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.SpikeTest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Tells which slow ranks have an excess that is no machine's: they turned slow together on every node of a stage, or on
 * several nodes that are half of them or more while the job kept its pace.
 */
final class CommonExcess {
    private record Onset(int stage, long since, Node node) {}

    private final TrainingJob job;
    private final PaceCheck pace;
    private final Map<Onset, Boolean> reviewed = new HashMap<>();

    CommonExcess(TrainingJob job, Tick tick) {
        this.job = job;
        this.pace = new PaceCheck(job, tick.thresholds());
    }

    /** A rank that is found so stays so for its present run of evidence. */
    void review(SlowRank rank) {
        if (canBeCommon(rank)
                && !rank.state().isCommon(rank.since())
                && reviewed.computeIfAbsent(
                        new Onset(rank.process().stage(), rank.since(), rank.node()), key -> isCommon(rank))) {
            rank.state().noteCommon(rank.since());
        }
    }

    boolean includes(SlowRank rank) {
        return canBeCommon(rank) && rank.state().isCommon(rank.since());
    }

    /** Nothing in a program makes a GPU slower at every call site. */
    private boolean canBeCommon(SlowRank rank) {
        return rank.measure() != SlowRank.Measure.SPEED && !rank.isHoldup() && !rank.isNamedIn(job);
    }

    private boolean isCommon(SlowRank rank) {
        List<TrainingProcess> peers =
                job.processes(process -> process.stage() == rank.process().stage());
        int nodes = TrainingJob.countNodes(peers);
        int slow = TrainingJob.countNodes(peers.stream()
                .filter(peer -> peer.node() == rank.node() || turnedSlowWith(peer, rank))
                .toList());
        return isUnseenGroup(peers, rank)
                || (slow > 1 && 2 * slow >= nodes && (slow == nodes || !pace.slowedAt(rank.since())));
    }

    private boolean isUnseenGroup(List<TrainingProcess> peers, SlowRank rank) {
        List<TrainingProcess> group = unseenGroup(rank.process(), peers);
        // The evidence of a few may have lapsed.
        long slow = group.stream().filter(peer -> turnedSlowWith(peer, rank)).count();
        return !group.isEmpty() && (slow == group.size() || (4 * slow >= 3L * group.size() && group.size() > 4));
    }

    /**
     * Ranks that exchange in calls which CoMMA does not record, as under DeepEP, all look as slow as the slowest of
     * them. Such a group is a run of neighbouring ranks. Returns the least one that would span nodes, if there can be one.
     */
    static List<TrainingProcess> unseenGroup(TrainingProcess process, List<TrainingProcess> peers) {
        int size = process.node().processes().size();
        int first = process.rank() - process.rank() % (2 * size);
        List<TrainingProcess> pair = peers.stream()
                .filter(peer -> peer.rank() >= first && peer.rank() < first + 2 * size)
                .toList();
        boolean canBe = process.stage() == TrainingProcess.NO_STAGE
                && TrainingJob.countNodes(pair) == 2
                && pair.stream()
                        .noneMatch(peer ->
                                Coverage.any(peer, member -> !member.sendPeers().isEmpty()));
        return canBe ? pair : List.of();
    }

    private boolean turnedSlowWith(TrainingProcess process, SlowRank rank) {
        WorkState state = process.work();
        if (rank.measure() == SlowRank.Measure.SPIKES) {
            SpikeTest spikes = state == null ? null : state.spikes();
            return spikes != null && spikes.sharesDelaysWith(Objects.requireNonNull(rank.spikes()));
        }
        return state != null
                && state.work().hasReached(Victims.RISING)
                && rank.beganWith(state.work().since(), job);
    }
}
