package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import java.util.List;

/** Finds the few ranks that enqueued a collective with another size than their peers did. */
final class CallSizes {
    private CallSizes() {}

    static Placement place(WaitGraph graph) {
        for (Communicator communicator : graph.communicators()) {
            List<CommunicatorRank> members = graph.counted(communicator);
            for (String operation : communicator.operations()) {
                Placement placement = place(members, operation);
                if (placement.isPlaced()) {
                    return placement;
                }
            }
        }
        return Placement.NONE;
    }

    private static Placement place(List<CommunicatorRank> members, String operation) {
        long last = members.stream()
                .mapToLong(member -> member.enqueued(operation))
                .max()
                .orElse(-1);
        List<CommunicatorRank> level = members.stream()
                .filter(member -> member.enqueued(operation) == last && member.lastSize(operation) > 0)
                .toList();
        if (level.isEmpty()) {
            return Placement.NONE;
        }
        // A size that most have is the median.
        long usual = level.stream()
                .mapToLong(member -> member.lastSize(operation))
                .sorted()
                .toArray()[level.size() / 2];
        List<CommunicatorRank> odd = level.stream()
                .filter(member -> member.lastSize(operation) != usual)
                .toList();
        if (odd.isEmpty() || 2 * odd.size() >= level.size()) {
            return Placement.NONE;
        }
        return Placement.of(
                Placement.Basis.CALL_SIZES,
                odd.stream().map(CommunicatorRank::process).toList(),
                PlacementText.otherSize(odd.get(0), operation, usual));
    }
}
