package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.PipelineStages;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.UnionFind;
import dev.laggard.judge.internal.waits.Shape;
import dev.laggard.judge.internal.waits.WaitRules;
import dev.laggard.judge.internal.waits.WaitRules.Selection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Applies {@link WaitRules} to heartbeats' counters.
 *
 * <p>Heartbeats do not count every call, so a victim that waits in a receive or a small collective looks like a
 * candidate too. Of candidates that may be waiting for each other, only the one furthest behind its own tensor-parallel
 * group is kept, and none if that leaves more than one node.
 */
final class CulpritSelector {
    /** More machines than this do not stall at one moment, several ranks on each. They wait for something that is not counted. */
    private static final int MAX_NODES = 2;

    /** Of the foremost rank of a group. */
    private record Lead(long callsBehind, long enqueued) {}

    private final TrainingJob job;
    private final WaitGraph graph;
    private final Map<Communicator, Lead> leads = new HashMap<>();

    CulpritSelector(TrainingJob job, WaitGraph graph) {
        this.job = job;
        this.graph = graph;
    }

    Selection<TrainingProcess> select() {
        Selection<TrainingProcess> selection =
                WaitRules.select(graph.nodes(), this::withoutVictims).map(WaitNode::process);
        // Whole nodes that are behind together are a group whose calls go unrecorded, as all-to-all is under DeepEP.
        // Even one may be a stage that waits for a send which is stuck in the fabric.
        List<TrainingProcess> culprits = selection.culprits();
        int nodes = TrainingJob.countNodes(culprits);
        boolean areWholeNodes = fillTheirNodes(culprits)
                && (nodes > 1 || culprits.stream().allMatch(TrainingProcess::sendsToOtherNodes));
        boolean areTooMany = nodes > MAX_NODES && culprits.size() > nodes;
        boolean mayBeVictims = selection.shape() == Shape.CHAIN && (areWholeNodes || areTooMany);
        return mayBeVictims ? selection.ambiguous() : selection;
    }

    /** Whether they are all the job's processes on their nodes, and several to a node. */
    static boolean fillTheirNodes(List<TrainingProcess> processes) {
        Set<TrainingProcess> among = new HashSet<>(processes);
        return processes.size() > TrainingJob.countNodes(processes)
                && processes.stream()
                        .allMatch(process -> process.node().processes().stream()
                                .filter(process::isInJobWith)
                                .allMatch(among::contains));
    }

    private List<WaitNode> withoutVictims(List<WaitNode> candidates) {
        List<WaitNode> named = new ArrayList<>();
        for (List<WaitNode> group : groupsThatMayWaitForEachOther(candidates)) {
            if (group.stream().noneMatch(this::mayWaitForTheUnheard)) {
                named.addAll(furthestBehind(group));
            }
        }
        Map<Communicator, Set<Node>> holdingUp = new HashMap<>();
        for (WaitNode suspect : named) {
            suspect.incoming()
                    .forEach(edge -> holdingUp
                            .computeIfAbsent(edge.behind().communicator(), communicator -> new HashSet<>())
                            .add(suspect.process().node()));
        }
        return named.stream()
                .filter(suspect -> !partnersWaitForAnother(suspect, holdingUp) && !isOnlyBehindOtherStages(suspect))
                .filter(suspect ->
                        suspect.process().memberships().stream().noneMatch(CommunicatorRank::hasSendInFlight))
                .toList();
    }

    /** A stuck fabric leaves a pipeline's stages at different places too, but every replica of a stage at the same one. */
    private static boolean isOnlyBehindOtherStages(WaitNode node) {
        return node.incoming().stream()
                .allMatch(edge -> edge.unit() == WaitEdge.Unit.CALLS
                        && edge.behind().communicator().spansNodes()
                        && PipelineStages.isStage(edge.behind()));
    }

    /** None if they are on several nodes. */
    private List<WaitNode> furthestBehind(List<WaitNode> group) {
        long furthest =
                group.stream().mapToLong(this::callsBehindItsGroup).max().orElseThrow();
        List<WaitNode> worst = group.stream()
                .filter(node -> callsBehindItsGroup(node) == furthest)
                .toList();
        return TrainingJob.countNodes(worst.stream().map(WaitNode::process).toList()) == 1 ? worst : List.of();
    }

    /**
     * A pipeline stops at any stage that waits, and a tensor-parallel group at any rank. So a suspect may be a victim if
     * its pipeline waits for another, or a group in which it does not stand out.
     */
    private boolean partnersWaitForAnother(WaitNode suspect, Map<Communicator, Set<Node>> holdingUp) {
        boolean level = callsBehindItsGroup(suspect) == 0;
        CommunicatorRank inStep = level ? suspect.busiest() : null;
        return suspect.process().memberships().stream()
                .filter(member -> member == inStep || PipelineStages.isStage(member))
                .flatMap(member -> graph.counted(member.communicator()).stream())
                .flatMap(partner -> graph.node(partner).aheadIn().stream())
                .flatMap(communicator -> holdingUp.getOrDefault(communicator, Set.of()).stream())
                .anyMatch(node -> node != suspect.process().node());
    }

    /** Joins the members of each pipeline, and of each communicator in which all are level and most are candidates. */
    private Collection<List<WaitNode>> groupsThatMayWaitForEachOther(List<WaitNode> candidates) {
        Map<WaitNode, Integer> index = new HashMap<>();
        graph.nodes().forEach(node -> index.put(node, index.size()));
        UnionFind sets = new UnionFind(index.size());
        for (Communicator communicator : graph.communicators()) {
            List<WaitNode> members = communicator.members().stream()
                    .filter(graph::contains)
                    .map(graph::node)
                    .toList();
            boolean pipeline = communicator.members().stream().anyMatch(PipelineStages::isStage);
            List<WaitNode> late = members.stream().filter(WaitNode::isBehind).toList();
            boolean level = late.stream().noneMatch(node -> node.isBehindIn(communicator));
            long waitingForNone = late.stream().filter(node -> !node.waits()).count();
            if (pipeline || (level && 2 * waitingForNone > members.size())) {
                late.forEach(node -> sets.union(index.getOrDefault(node, 0), index.getOrDefault(late.get(0), 0)));
            }
        }
        Map<Integer, List<WaitNode>> groups = new LinkedHashMap<>();
        for (WaitNode candidate : candidates) {
            groups.computeIfAbsent(sets.find(index.getOrDefault(candidate, 0)), root -> new ArrayList<>())
                    .add(candidate);
        }
        return groups.values();
    }

    /** A process that we cannot hear may be the one it waits for, unless only the whole job's communicator joins them. */
    private boolean mayWaitForTheUnheard(WaitNode node) {
        return node.process().memberships().stream()
                .map(CommunicatorRank::communicator)
                .filter(communicator -> communicator.size() < job.size() && !node.isBehindIn(communicator))
                .anyMatch(graph::isPartlyUnheard);
    }

    /**
     * How many calls the foremost of its busiest group has made, in any communicator, that it has not. A stalled rank has
     * stopped at once, while a victim's CPU ran on until its queue was full.
     */
    private long callsBehindItsGroup(WaitNode node) {
        CommunicatorRank busiest = node.busiest();
        if (busiest == null) {
            return 0;
        }
        Lead lead = leads.computeIfAbsent(busiest.communicator(), this::leadOf);
        // Either count alone can be too high: its other peers may be further on, or the group's ranks differ in their
        // calls.
        long inAll = Math.min(node.callsBehind() - lead.callsBehind(), lead.enqueued() - node.enqueued());
        return Math.max(node.callsBehindInBusiest(), inAll);
    }

    private Lead leadOf(Communicator group) {
        List<WaitNode> members = graph.counted(group).stream().map(graph::node).toList();
        return new Lead(
                members.stream().mapToLong(WaitNode::callsBehind).min().orElse(0),
                members.stream().mapToLong(WaitNode::enqueued).max().orElse(0));
    }
}
