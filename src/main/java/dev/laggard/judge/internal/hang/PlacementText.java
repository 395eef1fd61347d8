package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.explain.Phrases;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.GpuSymptoms;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.verdict.Ids;

/** The facts, other than counters, by which a hang is placed. */
final class PlacementText {
    private PlacementText() {}

    static String hardwareFault(Node node, GpuSymptoms.Symptom symptom) {
        return symptom.text() + " on " + node.name() + " as the job stopped, and no other node had such a fault.";
    }

    static String otherSize(CommunicatorRank odd, String operation, long usual) {
        return "In communicator " + Ids.comm(odd.comm()) + ", " + Phrases.process(odd.process()) + " called "
                + operation
                + " " + odd.enqueued(operation) + " with " + odd.lastSize(operation) + " bytes, and most others with "
                + usual + ".";
    }

    static String postedLess(CommunicatorRank member, int reached, long theirBytes) {
        return "In communicator " + Ids.comm(member.comm()) + ", " + Phrases.count(reached, "rank") + " posted "
                + (theirBytes - member.postedBytes()) + " bytes more to the network than "
                + Phrases.process(member.process()) + ", whose GPU has not reached the stuck call.";
    }
}
