package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.TrainingProcess;
import java.util.List;

/**
 * NCCL reduces over two trees, and a node's first send shows its own arrival only in a tree where it is a leaf. With an odd
 * number of nodes the first is a leaf in neither, and looks late whenever a node below it is.
 */
final class TreeRoot {
    private TreeRoot() {}

    static boolean includes(TrainingProcess process) {
        return Coverage.any(process, member -> {
            List<CommunicatorRank> members = member.communicator().members();
            return Coverage.showsNodeArrivals(member)
                    && members.get(0).node() == process.node()
                    && members.stream().map(CommunicatorRank::node).distinct().count() % 2 == 1;
        });
    }
}
