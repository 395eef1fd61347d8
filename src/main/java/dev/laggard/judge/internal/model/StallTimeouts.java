package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

/**
 * How long a job may show no progress before that means something.
 *
 * <p>The configured timeout suits quick steps. A job with slow steps or sparse heartbeats gets a multiple of its own
 * usual gap instead. While the job is new its longest gap may not have come yet, so it gets a wider margin, which the
 * start-up timeout bounds.
 *
 * @param step the length of a training step, or 0 while unknown
 * @param heartbeatInterval 0 while unknown
 */
public record StallTimeouts(
        Progress progress,
        long firstSeen,
        long step,
        long heartbeatInterval,
        boolean hasOperations,
        Thresholds thresholds) {
    /** Until this many signs of progress, the longest gap so far may be too short. Tuned on the scorecard. */
    private static final int YOUNG_SIGNS = 24;
    /** Widens a young job's timeouts. Tuned on the scorecard. */
    private static final double YOUNG_MARGIN = 2.5;
    /** CoMMA holds a record for up to this long, which makes such gaps even in a job of quick steps. */
    private static final long REPORTING_GAP = 10 * SECOND;
    /** A gap of this many steps is a pause, not a step whose length was misjudged. Tuned on the scorecard. */
    private static final int PAUSE_STEPS = 4;
    /** Two heartbeats show that counters stand still, and half an interval more covers their delay. */
    private static final double HEARTBEATS_TO_WAIT = 2.5;
    /** A heartbeat can be a fifth of its interval and one poll of the agent late. */
    private static final int HEARTBEAT_SLACK_DIVISOR = 5;

    public static StallTimeouts of(TrainingJob job, Tick tick) {
        return of(job, job.progress(), tick);
    }

    /** @param progress of the job, or of a part of it */
    public static StallTimeouts of(TrainingJob job, Progress progress, Tick tick) {
        return new StallTimeouts(
                progress,
                job.firstSeen(),
                job.stepMicros(),
                job.heartbeatInterval(),
                job.hasOperations(),
                tick.thresholds());
    }

    /** No progress for this long is a stall. */
    public long stall() {
        if (progress.isStarting()) {
            return Math.max(thresholds.stallTimeout, thresholds.startupTimeout);
        }
        long usual = usualGap();
        long forGaps = (long) (thresholds.gapFactor * usual);
        if (isYoung() || mayHaveLongSteps()) {
            // A young job's longest gap may be its one compilation, which must not put a verdict off for hours.
            forGaps = Math.min((long) (YOUNG_MARGIN * forGaps), Math.max(thresholds.startupTimeout, 2 * usual));
        }
        long forHeartbeats = (long) (HEARTBEATS_TO_WAIT * heartbeatInterval);
        return Math.max(Math.max(thresholds.stallTimeout, forHeartbeats), Math.max(forGaps, 2 * step));
    }

    /** How long the job must stand still before a silent node is taken to have stopped it. */
    public long afterSilence() {
        if (progress.isStarting()) {
            return thresholds.startupTimeout;
        }
        long forGaps = 2 * usualGap();
        if (mayHaveLongSteps()) {
            forGaps = Math.max(forGaps, Math.min((long) (YOUNG_MARGIN * forGaps), thresholds.startupTimeout));
        }
        // Gaps that recur and are no step vary much, and grow as the silent node's signs go missing.
        long recurring = beyondHeartbeats(progress.recurringGap());
        return Math.max(Math.max(forGaps, 2 * step), recurring > step ? (long) (thresholds.gapFactor * recurring) : 0);
    }

    /** A job with few signs of progress is young, unless its step is known and all its gaps were short. */
    private boolean isYoung() {
        return progress.signs() < YOUNG_SIGNS && (step == 0 || progress.recentGap(0) > REPORTING_GAP);
    }

    /** The records tell the length of a step after three of them, and until then may give that of a layer. */
    private boolean mayHaveLongSteps() {
        long longest = progress.longestGap();
        boolean outlastsAStep = longest > Math.max(REPORTING_GAP, step) && longest < PAUSE_STEPS * step;
        return hasOperations && (step == 0 || outlastsAStep) && progress.last() - firstSeen < thresholds.startupTimeout;
    }

    /** The second longest recent gap, so that one checkpoint does not count; 0 if heartbeats alone explain it. */
    private long usualGap() {
        long usual = Math.max(progress.recentGap(isYoung() ? 0 : 1), mayHaveLongSteps() ? progress.longestGap() : 0);
        return beyondHeartbeats(usual);
    }

    private long beyondHeartbeats(long gap) {
        return gap <= heartbeatInterval + heartbeatInterval / HEARTBEAT_SLACK_DIVISOR + SECOND ? 0 : gap;
    }
}
