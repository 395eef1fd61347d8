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

    /** The last stage makes one one-way send in a step, whose microbatches are hundreds at most. */
    private static final double MIN_ONE_WAY = 1.0 / 500;
    /** As in a step of eight microbatches or fewer. */
    private static final double CLEARLY_ONE_WAY = 0.11;
    /** A collective of all stages that is rarer than this, as for an evaluation, reduces no gradients. */
    private static final int MAX_SENDS_PER_REDUCTION = 200;

    /** Leaves room for two tied tensors, and for records of a send that were lost. */
    private static final int MAX_REDUCTIONS_PER_FILL = 4;

    private PipelineStages() {}

    static void assign(TrainingJob job) {
        job.processes().forEach(process -> process.stage = stageOf(process));
    }

    /**
     * With a communicator for each pair of stages, the sum still tells the ends from the middle. One that is rebuilt
     * gives the same place again.
     */
    public static int stageOf(TrainingProcess process) {
        return TrainingProcess.NO_STAGE
                + process.memberships().stream()
                        .filter(PipelineStages::isStage)
                        .mapToInt(member -> 1 + member.rank() / strideToNeighbour(member))
                        .distinct()
                        .sum();
    }

    /** Whether the member exchanges with a neighbouring stage in this communicator. */
    public static boolean isStage(CommunicatorRank member) {
        return strideToNeighbour(member) > 0;
    }

    static boolean isAllToAll(CommunicatorRank member) {
        return member.sendPeers().size() > MAX_NEIGHBOURS;
    }

    /**
     * Replicas send and receive together, where stages take turns as the pipeline fills and drains. But the records of
     * one exchange can come apart, or one be too small to exist, so a few one-way sends settle nothing.
     */
    private static boolean exchangesAsAReplica(CommunicatorRank member) {
        Usage usage = member.usage();
        if (usage == null) {
            return false;
        }
        double oneWay = 2 * usage.untimedSends() > usage.sends() ? 1 : (double) usage.oneWaySends() / usage.sends();
        return oneWay < MIN_ONE_WAY
                || MIN_SENDS_PER_COLLECTIVE * largeCollectives(member) > usage.sends()
                || (oneWay < CLEARLY_ONE_WAY && reducesWithItsPeers(member, usage));
    }

    /** Replicas are all alike, while the first of three or more stages has one neighbour and the second has two. */
    private static boolean beginsAChain(CommunicatorRank member) {
        List<Integer> peers = member.sendPeers();
        CommunicatorRank next = peers.size() == 1 ? member.communicator().member(peers.get(0)) : null;
        return next != null && next.sendPeers().size() == MAX_NEIGHBOURS;
    }

    /** The first stage speaks for all, since it makes the most one-way sends and the last may show none. */
    private static boolean isAmongReplicas(CommunicatorRank member) {
        CommunicatorRank first = member.communicator().member(0);
        CommunicatorRank speaker = first == null || first.sendPeers().isEmpty() ? member : first;
        return !beginsAChain(speaker) && exchangesAsAReplica(speaker);
    }

    /** Two stages may share their tied embeddings, but only with each other, and only once for each time that they fill. */
    private static boolean reducesWithItsPeers(CommunicatorRank member, Usage usage) {
        CommunicatorRank peer = member.communicator().member(member.sendPeers().get(0));
        return peer != null
                && member.process().memberships().stream()
                        .anyMatch(other -> (other.communicator().members().size() > 2
                                        || largeCollectives(other) > MAX_REDUCTIONS_PER_FILL * usage.oneWaySends())
                                && MAX_SENDS_PER_REDUCTION * largeCollectives(other) >= usage.sends()
                                && peer.process().membership(other.comm()) != null);
    }

    private static long largeCollectives(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage == null ? 0 : usage.timed() + usage.untimed();
    }

    /** How many ranks away the nearest neighbouring stage is, or 0 if the communicator is no pipeline. */
    private static int strideToNeighbour(CommunicatorRank member) {
        List<Integer> peers = member.sendPeers();
        int stride = 0;
        if (!peers.isEmpty() && !isAllToAll(member) && !isAmongReplicas(member)) {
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
