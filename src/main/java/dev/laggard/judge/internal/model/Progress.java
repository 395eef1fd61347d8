package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import java.util.Arrays;

/** When a job or a communicator last made progress, and the gaps between its recent signs of progress. */
public final class Progress {
    /** Five minutes of 10 s heartbeats. */
    private static final int GAPS_KEPT = 32;
    /** Start-up shows a few signs of its own, such as the first barrier and broadcasts. Tuned on the scorecard. */
    private static final int START_UP_SIGNS = 6;

    /** Longer than the gap between two heartbeats usually is. */
    private static final long MIN_PAUSE = 30 * SECOND;

    /** CoMMA writes a call that it has given up on 10 s after it was enqueued, and others within a few seconds. */
    private static final long MAX_PROMPT_DELAY = 8 * SECOND;

    /** A long step has a long gap, and can show more signs in between than are kept. Three in ten minutes are a habit. */
    private static final long MIN_LONG_GAP = 15 * SECOND;

    private static final int LONG_GAPS_KEPT = 3;
    private static final long LONG_GAP_MEMORY = 600 * SECOND;

    private long last;
    /** When the last sign came that was not held back. */
    private long promptAt;

    private long lowerBound;
    private final long[] gaps = new long[GAPS_KEPT];
    private long signs;
    private long longestGap;
    // The last few long gaps, and when each ended.
    private final long[] longGaps = new long[LONG_GAPS_KEPT];
    private final long[] longGapEnds = new long[LONG_GAPS_KEPT];
    private int nextLongGap;
    // The latest pause.
    private long pausedAt;
    private long pausedFor;

    public void update(long estimate, long proven, Tick tick) {
        lowerBound = Math.max(lowerBound, proven);
        boolean isLate = tick.now() - estimate > MAX_PROMPT_DELAY;
        if (last == 0) {
            last = tick.now();
        } else if (estimate > last && isLate && estimate <= promptAt + Absence.REORDERING) {
            // A stall's own stuck calls come like this, and must not lengthen its timeout.
            last = estimate;
        } else if (estimate > last) {
            promptAt = isLate ? promptAt : tick.now();
            // The silence as we saw it, with CoMMA's delay and buffering.
            long gap = Math.max(0, tick.silenceSince(last));
            longestGap = isStarting() && gap < MIN_PAUSE ? longestGap : Math.max(longestGap, gap);
            gaps[(int) (signs++ % GAPS_KEPT)] = gap;
            if (gap >= MIN_LONG_GAP) {
                longGaps[nextLongGap] = gap;
                longGapEnds[nextLongGap] = estimate;
                nextLongGap = (nextLongGap + 1) % LONG_GAPS_KEPT;
            }
            if (estimate - last >= MIN_PAUSE) {
                pausedAt = last;
                pausedFor = estimate - last;
            }
            last = estimate;
        }
    }

    /** Counts the signs that came all at once, in an agent's backlog, as that many with this gap between them. */
    void catchUp(long shownSigns, long gap) {
        if (isStarting() && shownSigns >= START_UP_SIGNS) {
            while (signs < Math.min(shownSigns, GAPS_KEPT)) {
                gaps[(int) signs++] = gap;
            }
        }
    }

    /** The best estimate of when the job last made progress. */
    public long last() {
        return last;
    }

    /** For how long the job has run since a time, not counting its latest pause. */
    long ranSince(long time) {
        return last - time - Math.max(0, pausedFor - Math.max(0, time - pausedAt));
    }

    /** The job made progress at this time or later, for certain. */
    public long lowerBound() {
        return lowerBound;
    }

    public boolean isStarting() {
        return signs < START_UP_SIGNS;
    }

    long signs() {
        return signs;
    }

    /**
     * One long step can show more signs than there are recent gaps. Of start-up's gaps only pauses count, since they may
     * be a long first step.
     */
    public long longestGap() {
        return longestGap;
    }

    /** The middle one of the last long gaps if they came close together, or else 0. */
    long recurringGap() {
        long oldest = longGapEnds[nextLongGap];
        return oldest == 0 || last - oldest > LONG_GAP_MEMORY
                ? 0
                : Arrays.stream(longGaps).sorted().toArray()[LONG_GAPS_KEPT / 2];
    }

    /** @param place 0 for the longest of the recent gaps, 1 for the second longest */
    long recentGap(int place) {
        long longest = 0;
        long second = 0;
        for (long gap : gaps) {
            second = Math.max(second, Math.min(longest, gap));
            longest = Math.max(longest, gap);
        }
        return place == 0 ? longest : second;
    }
}
