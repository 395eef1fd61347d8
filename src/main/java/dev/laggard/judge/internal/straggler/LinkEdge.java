package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.explain.Suspects;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.LinkState;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.telemetry.Fact;
import dev.laggard.verdict.Evidence;

/** A link with both of its ends. */
record LinkEdge(CommunicatorRank from, CommunicatorRank to, LinkState link) {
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
