package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.explain.Suspects;
import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Evidence;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Who waits for whom in a job that stands still. P waits for Q when P has enqueued a collective that Q has not, or has
 * issued more bytes to or from Q than Q has matched.
 */
final class WaitGraph {
    /** An entry's sample of the edges; the report draws this many legibly. */
    private static final int MAX_SAMPLED_WAITS = 12;
    /** Two byte counts further apart than this ratio do not count the same calls, as when receives are sampled. */
    private static final double MIN_BYTES_RATIO = 0.8;

    private final Map<TrainingProcess, WaitNode> nodes = new LinkedHashMap<>();
    private final Set<Communicator> partlyUnheard = new HashSet<>();

    private final Set<Communicator> communicators;

    /**
     * @param still the communicators that stand still
     * @param isFinal whether a process has reported its counters since they stopped
     */
    WaitGraph(TrainingJob job, List<Communicator> still, Predicate<TrainingProcess> isFinal) {
        communicators = new LinkedHashSet<>(still);
        job.processes(process -> isFinal.test(process) && takesPart(process))
                .forEach(process -> nodes.put(process, new WaitNode(process)));
        for (Communicator communicator : still) {
            List<CommunicatorRank> members = counted(communicator);
            communicator.operations().forEach(operation -> addCollectiveEdges(members, operation));
            members.forEach(this::addTransferEdges);
            if (!communicator.members().stream().allMatch(this::contains)) {
                partlyUnheard.add(communicator);
            }
        }
    }

    private boolean takesPart(TrainingProcess process) {
        return process.memberships().stream().anyMatch(member -> communicators.contains(member.communicator()));
    }

    private void addCollectiveEdges(List<CommunicatorRank> members, String operation) {
        List<CommunicatorRank> order = new ArrayList<>(members);
        order.sort(Comparator.comparingLong(member -> -member.enqueued(operation)));
        int ahead = 0;
        for (int i = 1; i < order.size(); i++) {
            CommunicatorRank member = order.get(i);
            long seq = member.enqueued(operation);
            ahead = seq < order.get(i - 1).enqueued(operation) ? i : ahead;
            if (ahead > 0) {
                CommunicatorRank leader = order.get(0);
                node(member)
                        .addIncoming(new WaitEdge(
                                member,
                                leader,
                                ahead,
                                WaitEdge.Unit.CALLS,
                                operation,
                                leader.enqueued(operation),
                                seq));
            }
        }
        order.subList(0, ahead).forEach(member -> node(member).waitInCollective(member.communicator()));
    }

    private void addTransferEdges(CommunicatorRank sender) {
        sender.sentBytes().forEach((peer, sent) -> {
            CommunicatorRank receiver = sender.communicator().member(peer);
            if (receiver == null || !isCounted(receiver)) {
                return;
            }
            long received = receiver.receivedBytes(sender.rank());
            long more = Math.max(sent, received);
            long fewer = Math.min(sent, received);
            if (fewer != more && fewer > MIN_BYTES_RATIO * more) {
                CommunicatorRank ahead = sent > received ? sender : receiver;
                CommunicatorRank behind = sent > received ? receiver : sender;
                String counter = sent > received ? "recv bytes" : "send bytes";
                node(ahead).waitInTransfer();
                node(behind).addIncoming(new WaitEdge(behind, ahead, 1, WaitEdge.Unit.BYTES, counter, more, fewer));
            }
        });
    }

    Set<Communicator> communicators() {
        return communicators;
    }

    Collection<WaitNode> nodes() {
        return nodes.values();
    }

    boolean contains(CommunicatorRank member) {
        return nodes.containsKey(member.process());
    }

    WaitNode node(CommunicatorRank member) {
        return Objects.requireNonNull(nodes.get(member.process()));
    }

    /** The members whose counters are known and final. */
    List<CommunicatorRank> counted(Communicator communicator) {
        return communicator.members().stream().filter(this::isCounted).toList();
    }

    private boolean isCounted(CommunicatorRank member) {
        return member.isListed()
                && (!member.isClosed() || member.process().liveness() == Liveness.CLOSED)
                && contains(member);
    }

    boolean isPartlyUnheard(Communicator communicator) {
        return partlyUnheard.contains(communicator);
    }

    /** A sample of the edges, from these processes outwards, or from any that are behind if there are none. */
    List<Evidence.Wait> sampleWaits(List<TrainingProcess> from) {
        Stream<WaitNode> start = from.isEmpty()
                ? nodes.values().stream().filter(WaitNode::isBehind)
                : from.stream().map(nodes::get);
        List<WaitNode> queue = new ArrayList<>(start.limit(MAX_SAMPLED_WAITS).toList());
        List<Evidence.Wait> waits = new ArrayList<>();
        for (int i = 0; i < queue.size() && waits.size() < MAX_SAMPLED_WAITS; i++) {
            Map<Long, WaitEdge> oneInEachCommunicator = new LinkedHashMap<>();
            queue.get(i)
                    .incoming()
                    .forEach(edge ->
                            oneInEachCommunicator.putIfAbsent(edge.behind().comm(), edge));
            for (WaitEdge edge : oneInEachCommunicator.values()) {
                waits.add(asEvidence(edge));
                if (!queue.contains(node(edge.ahead()))) {
                    queue.add(node(edge.ahead()));
                }
            }
        }
        return waits.stream().limit(MAX_SAMPLED_WAITS).toList();
    }

    private static Evidence.Wait asEvidence(WaitEdge edge) {
        return new Evidence.Wait(
                Suspects.rank(edge.ahead().process()),
                edge.waiters(),
                Suspects.rank(edge.behind().process()),
                edge.behind().comm(),
                edge.operation(),
                edge.aheadAt(),
                edge.behindAt());
    }
}
