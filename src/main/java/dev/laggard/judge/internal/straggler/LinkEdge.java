package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.explain.Suspects;
import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.LinkState;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.telemetry.Fact;
import dev.laggard.verdict.Evidence;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A link with both of its ends. */
record LinkEdge(CommunicatorRank from, CommunicatorRank to, LinkState link) {
    /** More than two of a link's windows. */
    private static final long LASTING = 25 * SECOND;

    /** The links of a job that are still in use. */
    static List<LinkEdge> allOf(TrainingJob job) {
        List<LinkEdge> edges = new ArrayList<>();
        for (Communicator communicator : job.communicators()) {
            for (CommunicatorRank from : communicator.members()) {
                from.links().forEach((peer, link) -> {
                    CommunicatorRank to = communicator.member(peer);
                    if (to != null && !from.isClosed() && Coverage.isCurrent(link, job)) {
                        edges.add(new LinkEdge(from, to, link));
                    }
                });
            }
        }
        return edges;
    }

    static boolean haveANodeInCommon(List<LinkEdge> some) {
        return some.isEmpty()
                || Stream.of(some.get(0).from().node(), some.get(0).to().node())
                        .anyMatch(node -> some.stream().allMatch(edge -> edge.touches(node)));
    }

    static boolean haveAProcessInCommon(List<LinkEdge> some) {
        return !some.isEmpty()
                && Stream.of(some.get(0).sender(), some.get(0).receiver())
                        .anyMatch(end -> some.stream().allMatch(edge -> edge.touches(end)));
    }

    /** Over TCP sockets the wire time includes waiting for the receiver, so a link to a late rank looks slow. */
    static boolean areOverSockets(List<LinkEdge> all) {
        return 2 * all.stream().filter(edge -> edge.link().neverWaits()).count() > all.size();
    }

    TrainingProcess sender() {
        return from.process();
    }

    TrainingProcess receiver() {
        return to.process();
    }

    /** The end that the link is held against, if it is. */
    TrainingProcess blamed() {
        return link.isBlamedOn(receiver()) ? receiver() : sender();
    }

    TrainingProcess otherEnd(TrainingProcess process) {
        return sender() == process ? receiver() : sender();
    }

    boolean isLasting() {
        return link.slowThroughout() >= LASTING;
    }

    boolean touches(TrainingProcess process) {
        return sender() == process || receiver() == process;
    }

    boolean touches(Node node) {
        return from.node() == node || to.node() == node;
    }

    /** A node alone in its block may be slow both ways only because it is far away. */
    boolean crossesBlocks() {
        return !from.node().place(Fact.BLOCK).equals(to.node().place(Fact.BLOCK));
    }

    Evidence.SlowLink asEvidence() {
        return new Evidence.SlowLink(Suspects.rank(sender()), Suspects.rank(receiver()), from.comm(), link.slowRatio());
    }
}
