package dev.laggard.track.internal;

/**
 * Sums over one place in a process's program: where a call of one kind follows a call of another. Times are microseconds.
 *
 * @param key see {@link #keyOf}; the same on all ranks
 * @param count how often there was a gap between the two
 * @param gap the time with no call in flight
 * @param inFlight the time that the calls just before these gaps were in flight
 * @param blockingVotes the sum of {@code votes} votes from -1 to 1 on whether the GPU waits for the call before the gap
 * @param collectives how often the second was a large collective, after a gap or not
 * @param queued the time of those from enqueue to end
 */
public record CallSite(
        int key, int count, long gap, long inFlight, int votes, float blockingVotes, int collectives, long queued) {
    private static final int BURST_BITS = 3;

    /**
     * @param pair stands for the two kinds of call
     * @param burstCalls how many calls were in flight before the gap, since only like bursts take a like time
     */
    public static int keyOf(int pair, boolean isNodeArrival, int burstCalls) {
        return (pair << 1 | (isNodeArrival ? 1 : 0)) << BURST_BITS | Math.min(burstCalls, (1 << BURST_BITS) - 1);
    }

    /** The part of the key that stands for the two kinds of call. */
    public int pair() {
        return key >> BURST_BITS;
    }

    /** Whether its gaps end only when the last GPU of the node arrives. */
    public boolean isNodeArrival() {
        return isNodeArrival(pair());
    }

    public static boolean isNodeArrival(int pair) {
        return (pair & 1) == 1;
    }

    public CallSite plus(CallSite other) {
        return new CallSite(
                key,
                count + other.count,
                gap + other.gap,
                inFlight + other.inFlight,
                votes + other.votes,
                blockingVotes + other.blockingVotes,
                collectives + other.collectives,
                queued + other.queued);
    }
}
