package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

/**
 * The offset of a node's clock from arrival time. A message arrives some time after it is stamped, so the least
 * difference seen lately is the best estimate. Two windows are kept, so that a clock that is set is followed within two.
 */
public final class NodeClock {
    private static final long UNKNOWN = Long.MAX_VALUE;
    /** A dozen of the agent's pulses, so that one of them is likely to have come straight through. */
    private static final long WINDOW = 60 * SECOND;

    private long offset = UNKNOWN;
    private long earlierOffset = UNKNOWN;
    private long windowStart;

    /** Learns from a message that is sent as soon as it is written. */
    public void observe(long nodeTs, long now) {
        observeOffset(now - nodeTs, now);
    }

    /** @param seen the exact time from such a message's stamp to its arrival */
    public void observeOffset(long seen, long now) {
        if (now - windowStart >= WINDOW) {
            earlierOffset = offset;
            offset = UNKNOWN;
            windowStart = now;
        }
        offset = Math.min(offset, seen);
    }

    public boolean isKnown() {
        return offset() != UNKNOWN;
    }

    /** Whether a whole window has been seen. */
    public boolean isSettled() {
        return earlierOffset != UNKNOWN;
    }

    /** Arrival time less the node's time. */
    public long offset() {
        return Math.min(offset, earlierOffset);
    }

    /** When a message stamped so would have arrived without delay, so that a backlog is not taken for news. */
    public long toArrivalTime(long nodeTs, long now) {
        return isKnown() ? Math.min(now, nodeTs + offset()) : now;
    }
}
