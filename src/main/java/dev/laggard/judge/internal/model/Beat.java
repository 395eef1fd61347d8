package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

/** Whether a communicator's calls keep to the clock, as a monitoring thread's do whatever the training loop is doing. */
final class Beat {
    /** Two heartbeats. */
    private static final long WINDOW = 20 * SECOND;

    /** A count can be a call off at either end of a window, and a timer drifts by up to this share. */
    private static final double CALLS_OFF = 1.5;

    private static final double DRIFT = 0.1;

    private long windowStart;
    private long callsAtStart;
    private long brokenAt;

    void add(long calls, double usualPerSecond, long at) {
        if (at - windowStart >= WINDOW) {
            double expected = usualPerSecond * (double) (at - windowStart) / SECOND;
            boolean kept =
                    windowStart != 0 && Math.abs(calls - callsAtStart - expected) <= CALLS_OFF + DRIFT * expected;
            brokenAt = kept ? brokenAt : at;
            windowStart = at;
            callsAtStart = calls;
        }
    }

    /** Whether its pace is known to have stayed the same across a moment, and ever since. */
    boolean wasKeptThrough(long time) {
        return brokenAt <= time && windowStart >= time + WINDOW;
    }
}
