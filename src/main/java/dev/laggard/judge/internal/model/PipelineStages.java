package dev.laggard.judge.internal.model;

import dev.laggard.track.Usage;
import java.util.List;

/**
 * Finds each process's pipeline stage from who sends to whom. Stages exchange with one or two neighbours in both
 * directions; a ring sends one way, and all-to-all has more peers.
 */
public final class PipelineStages {
    private static final int MAX_NEIGHBOURS = 2;
    /** A stage sends once for each microbatch, and may reduce its tied embeddings once a step. */
    private static final int MIN_SENDS_PER_COLLECTIVE = 2;

    private PipelineStages() {}

    static void assign(TrainingJob job) {
        for (TrainingProcess process : job.processes()) {
            // With a communicator for each pair of stages, the sum still tells the ends from the middle. One that is
            // rebuilt gives the same place again.
            process.stage = TrainingProcess.NO_STAGE
                    + process.memberships().stream()
                            .filter(PipelineStages::isStage)
                            .mapToInt(member -> 1 + member.rank() / strideToNeighbour(member))
                            .distinct()
                            .sum();
        }
    }

    /** Whether the member exchanges with a neighbouring stage in this communicator. */
    public static boolean isStage(CommunicatorRank member) {
        return strideToNeighbour(member) > 0;
    }

    static boolean isAllToAll(CommunicatorRank member) {
        return member.sendPeers().size() > MAX_NEIGHBOURS;
    }

    /** Two ranks that always send and receive together, or that also reduce large tensors together, are replicas. */
    private static boolean exchangesAsAReplica(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage != null
                && (usage.oneWaySends() + usage.untimedSends() == 0
                        || MIN_SENDS_PER_COLLECTIVE * (usage.timed() + usage.untimed()) > usage.sends());
    }

    /** How many ranks away the nearest neighbouring stage is, or 0 if the communicator is no pipeline. */
    private static int strideToNeighbour(CommunicatorRank member) {
        List<Integer> peers = member.sendPeers();
        int stride = 0;
        if (!isAllToAll(member) && !exchangesAsAReplica(member)) {
            for (int peer : peers) {
                CommunicatorRank other = member.communicator().member(peer);
                // A neighbour that is not known yet is taken to send back, which errs towards comparing less.
                if (peer != member.rank() && (other == null || other.sendPeers().contains(member.rank()))) {
                    int distance = Math.abs(peer - member.rank());
                    stride = stride == 0 ? distance : Math.min(stride, distance);
                }
            }
        }
        return stride;
    }
}
