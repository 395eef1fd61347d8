package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Looks inside a stuck collective. Ranks that reached it have posted their first bytes to the network, and one whose GPU
 * never got there has posted none, however far its CPU has enqueued.
 *
 * <p>The counts run from the start, so only ranks that always send alike can be compared. Those with the highest
 * total have reached the call, and those short of it are awaited.
 */
final class PostedBytes {
    /** CoMMA's own line between small and large collectives. In a small one, only some ranks send. */
    private static final long SMALL_BYTES = 64 * 1024;

    private final Set<TrainingProcess> waiting = new HashSet<>();
    private final Map<TrainingProcess, String> awaited = new LinkedHashMap<>();

    /** Those that may be the only sender of their node in the stuck call, and so be waiting for a sibling. */
    private final Set<TrainingProcess> sendsForItsNode = new HashSet<>();

    private PostedBytes() {}

    static Placement place(WaitGraph graph) {
        PostedBytes posted = new PostedBytes();
        graph.communicators().forEach(communicator -> posted.compare(graph.counted(communicator)));
        List<TrainingProcess> last = posted.awaited.keySet().stream()
                .filter(process -> !posted.waiting.contains(process))
                .toList();
        // A process that makes sends may be waiting in one, or in a receive, and a receive posts no bytes.
        if (TrainingJob.countNodes(last) != 1 || last.stream().anyMatch(TrainingProcess::sendsToOtherNodes)) {
            return Placement.NONE;
        }
        String fact = posted.awaited.getOrDefault(last.get(0), "");
        boolean ownCall = last.stream().noneMatch(posted.sendsForItsNode::contains);
        return Placement.onNode(Placement.Basis.POSTED_BYTES, last.get(0).node(), ownCall ? last : List.of(), fact);
    }

    private void compare(List<CommunicatorRank> members) {
        List<CommunicatorRank> senders =
                members.stream().filter(member -> member.postedBytes() > 0).toList();
        long most =
                senders.stream().mapToLong(CommunicatorRank::postedBytes).max().orElse(0);
        Map<Boolean, List<CommunicatorRank>> byTotal =
                senders.stream().collect(Collectors.partitioningBy(member -> member.postedBytes() == most));
        List<CommunicatorRank> reached = byTotal.getOrDefault(true, List.of());
        List<CommunicatorRank> shortOfIt = byTotal.getOrDefault(false, List.of()).stream()
                .filter(member -> isShortInUnfinishedCalls(member, reached.get(0)))
                .toList();
        if (shortOfIt.isEmpty()) {
            return;
        }
        reached.forEach(member -> waiting.add(member.process()));
        for (CommunicatorRank member : withoutTreeRoot(shortOfIt, members)) {
            awaited.putIfAbsent(member.process(), PlacementText.postedLess(member, reached.size(), most));
            if (!siblingsHavePosted(member, members)) {
                sendsForItsNode.add(member.process());
            }
        }
    }

    private static boolean siblingsHavePosted(CommunicatorRank member, List<CommunicatorRank> members) {
        long unfinished = member.postedBytes() - member.linkBytes();
        return members.stream()
                .filter(other -> other != member && other.node() == member.node())
                .allMatch(sibling -> sibling.postedBytes() - sibling.linkBytes() > unfinished);
    }

    /** Of an odd number of nodes, the first is a leaf in neither of NCCL's two trees, and sends only after its subtree. */
    private static List<CommunicatorRank> withoutTreeRoot(
            List<CommunicatorRank> shortOfIt, List<CommunicatorRank> members) {
        Node root = members.get(0).node();
        List<CommunicatorRank> others =
                shortOfIt.stream().filter(member -> member.node() != root).toList();
        long nodes = members.stream().map(CommunicatorRank::node).distinct().count();
        return nodes % 2 == 1 && !others.isEmpty() ? others : shortOfIt;
    }

    /** LINK lines sum the steps of finished calls. A rank that is as short there, as after a broadcast, or short by half,
     * just sends less. */
    private static boolean isShortInUnfinishedCalls(CommunicatorRank member, CommunicatorRank reached) {
        long posted = reached.postedBytes() - member.postedBytes();
        long finished = reached.linkBytes() - member.linkBytes();
        // Over many steps, the small calls that only some ranks send add up to more than a stuck call's first bytes.
        boolean postedNone = member.bytesInFlight() == 0 && reached.bytesInFlight() > SMALL_BYTES;
        return (postedNone || 2 * Math.abs(posted - finished) > posted) && posted < member.postedBytes();
    }
}
