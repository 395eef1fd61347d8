package dev.laggard.judge.internal.model;

import java.util.List;

/**
 * Finds each process's pipeline stage from who sends to whom. Stages exchange with one or two neighbours in both
 * directions; a ring sends one way, and all-to-all has more peers.
 */
public final class PipelineStages {
    private static final int MAX_NEIGHBOURS = 2;

    private PipelineStages() {}

    static void assign(TrainingJob job) {
        for (TrainingProcess process : job.processes()) {
            process.stage = TrainingProcess.NO_STAGE;
            for (CommunicatorRank member : process.memberships()) {
                int stride = strideToNeighbour(member);
                if (stride > 0) {
                    // With a communicator for each pair of stages, the sum still tells the ends from the middle.
                    process.stage += 1 + member.rank() / stride;
                }
            }
        }
    }

    /** Whether the member exchanges with a neighbouring stage in this communicator. */
    public static boolean isStage(CommunicatorRank member) {
        return strideToNeighbour(member) > 0;
    }

    /** How many ranks away the nearest neighbouring stage is, or 0 if the communicator is no pipeline. */
    private static int strideToNeighbour(CommunicatorRank member) {
        List<Integer> peers = member.sendPeers();
        int stride = 0;
        if (peers.size() <= MAX_NEIGHBOURS) {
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
