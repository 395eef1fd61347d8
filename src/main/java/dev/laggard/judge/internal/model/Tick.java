package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

/**
 * The second being judged.
 *
 * @param outageEndedAt when the last outage of the pipeline ended; in the future during one
 */
public record Tick(long now, long outageEndedAt, Thresholds thresholds) {
    /** How long nothing has come since {@code heard}, counting only while it could have. */
    public long silenceSince(long heard) {
        return now - Math.max(heard, outageEndedAt);
    }

    public boolean isInOutage() {
        return outageEndedAt >= now;
    }

    /** True for one tick in each period. */
    public boolean isEvery(long period) {
        return now / SECOND % Math.max(1, period / SECOND) == 0;
    }
}
