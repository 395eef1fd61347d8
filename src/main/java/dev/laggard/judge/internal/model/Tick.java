package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

/**
 * The second being judged.
 *
 * @param outageEndedAt when the last outage of the pipeline ended; in the future during one
 * @param isLast whether the input ends here, so that nothing more is worth waiting for
 */
public record Tick(long now, long outageEndedAt, Thresholds thresholds, boolean isLast) {
    public Tick(long now, long outageEndedAt, Thresholds thresholds) {
        this(now, outageEndedAt, thresholds, false);
    }

    /** The same tick for a job that could not be expected to report or move until {@code time}. */
    public Tick excusedUntil(long time) {
        return time > outageEndedAt ? new Tick(now, time, thresholds, isLast) : this;
    }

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
