package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.TrainingProcess;
import java.util.List;

/**
 * Whom a job that stands still waits for, and how that was told.
 *
 * @param nodes empty if it could not be told
 * @param processes those at fault; empty if the evidence points at a node and at none of its processes
 * @param fact what was seen, in words, where the wait-for graph does not say it
 */
record Placement(Basis basis, List<Node> nodes, List<TrainingProcess> processes, String fact) {
    enum Basis {
        COUNTERS,
        CALL_SIZES,
        POSTED_BYTES,
        HARDWARE
    }

    static final Placement NONE = of(Basis.COUNTERS, List.of(), "");

    static Placement of(Basis basis, List<TrainingProcess> processes, String fact) {
        return new Placement(
                basis, processes.stream().map(TrainingProcess::node).distinct().toList(), processes, fact);
    }

    /** Names the process only if there is just one, since the others of its node may be waiting for it unseen. */
    static Placement onNode(Basis basis, Node node, List<TrainingProcess> processes, String fact) {
        return new Placement(basis, List.of(node), processes.size() == 1 ? processes : List.of(), fact);
    }

    boolean isPlaced() {
        return !nodes.isEmpty();
    }
}
