package dev.laggard.simulate;

import dev.laggard.telemetry.OperationName;

/** One thing that every rank of a pipeline stage does in a step. */
sealed interface Item {
    /** The CPU fetches a batch. Host pauses happen here. */
    record Load() implements Item {}

    /**
     * A share of the step's compute.
     *
     * @param routedLayer the layer whose routing decides how much each rank has to do, or {@link #EVEN}
     */
    record Compute(double share, int routedLayer) implements Item {
        static final int EVEN = -1;
    }

    /**
     * @param bytes its size as NCCL states it
     * @param moved what each rank sends
     */
    record Collective(Group group, OperationName name, long bytes, long moved) implements Item {
        static Collective tiny(Group group) {
            return new Collective(group, OperationName.ALL_REDUCE, 4, 4);
        }
    }

    /** A send, a receive or both in one NCCL group, with the same rank of another stage. */
    record Exchange(int peerStage, boolean sends, boolean receives, long bytes) implements Item {}

    /**
     * Sends and receives within each inner group, as one NCCL group.
     *
     * @param bytes what a rank sends in all, on average
     */
    record Shuffle(Pattern pattern, int layer, long bytes) implements Item {}

    enum Pattern {
        /** To the next rank, and from the one before. */
        RING,
        /** An all-to-all to where the layer's routing says. */
        DISPATCH,
        /** An all-to-all back from there. */
        COMBINE
    }
}
