package dev.laggard.simulate;

/** Holds a step's calls to hand them over rank by rank, which keeps a large job's per-process state in the cache. */
final class StepCalls {
    private final Call[][] calls;
    private final int[] counts;
    private final Call.Sink sink;
    private final boolean wanted;

    StepCalls(int ranks, int maxPerRank, Call.Sink sink) {
        this.sink = sink;
        wanted = !sink.equals(Call.Sink.NONE);
        calls = new Call[ranks][wanted ? maxPerRank : 0];
        counts = new int[ranks];
    }

    /** False for a call that is never enqueued, and for all when only the steps' times are asked for. */
    boolean wants(double enqueued) {
        return wanted && enqueued != Double.POSITIVE_INFINITY;
    }

    void add(int rank, Call call) {
        calls[rank][counts[rank]++] = call;
    }

    void handOver() {
        for (int rank = 0; rank < counts.length; rank++) {
            for (int i = 0; i < counts[rank]; i++) {
                sink.accept(rank, calls[rank][i]);
            }
            counts[rank] = 0;
        }
    }
}
