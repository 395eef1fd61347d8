package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

/** When a periodic message last arrived, and its interval as learned from the sender's own timestamps. */
public final class HeartbeatTimer {
    /** The most that {@code hang.assumed-interval} allows; a longer gap is a clock that was set. */
    private static final long MAX_INTERVAL = 3_600 * SECOND;
    /** One early message, such as the one at exit, shortens the interval by no more than this part of it. */
    private static final int MAX_SHRINK_DIVISOR = 8;

    private long arrivedAt;
    private long sentAt;
    private long interval;
    private long lastTs;
    private long lastGap;

    void add(long nodeTs, long sent, long now) {
        long gap = nodeTs - lastTs;
        if (arrivedAt != 0 && gap > 0 && gap < MAX_INTERVAL) {
            // A lost message makes one long gap, which must not lengthen the interval.
            long usual = lastGap == 0 ? gap : Math.min(gap, lastGap);
            interval = Math.max(usual, interval - interval / MAX_SHRINK_DIVISOR);
            lastGap = gap;
        }
        arrivedAt = now;
        sentAt = Math.max(sentAt, sent);
        lastTs = nodeTs;
    }

    public boolean isKnown() {
        return arrivedAt != 0;
    }

    public long arrivedAt() {
        return arrivedAt;
    }

    /** When the last one was written, in arrival time. Well before {@link #arrivedAt} if it came in a backlog. */
    public long sentAt() {
        return sentAt;
    }

    /** 0 until two have come. */
    public long interval() {
        return interval;
    }

    boolean isAfter(long nodeTs) {
        return lastTs > nodeTs;
    }
}
