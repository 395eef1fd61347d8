package dev.laggard.judge.internal.stats;

/**
 * A one-sided cumulative sum (CUSUM) test of whether one rank is slower than its peers.
 *
 * <p>Each window adds the log likelihood ratio of its excess: how much likelier it is if the rank is slow than if it is
 * like its peers. The sum never falls below zero, and the rank stands out once it reaches a threshold. What one window
 * may add is capped, so that a single pause convicts nobody. The sum is capped too, so that it falls back to zero soon
 * after a recovery.
 */
public final class Cusum {
    /** The figures that a finding quotes are the mean of this many windows. */
    private static final int FIGURES_MEMORY = 8;
    /** The weight of a new window in a rank's own roughness is one in this. Tuned on the scorecard. */
    private static final int ROUGHNESS_MEMORY = 4;
    /** A change counts for no more than this many sigmas, so that the onset of a fault is not taken for noise. */
    private static final int MAX_CHANGE = 4;
    /** Two windows this far above twice a long run's mean start a new run. */
    private static final int JUMP_SIGMAS = 2;

    private static final double HABIT_MARGIN = 1.5;

    /**
     * One window's measurements.
     *
     * @param excess what is tested: the log of the rank's work over its peers'
     * @param lostShare the part of the window that the excess amounts to; {@code own} and {@code peers} are parts too
     */
    public record Reading(double excess, double lostShare, double own, double peers) {}

    /**
     * @param minExcess the excess, as the log of a ratio, above which a window counts against a rank
     * @param maxEvidence the most that one window may add or take
     */
    public record Scale(double minExcess, double sigma, double maxEvidence, double threshold) {}

    private float score;
    private float threshold;
    private boolean confirmed;
    /** The highest score of the present run of evidence; negative once that run is confirmed. */
    private float peak;

    /** The excess at which the present run was found to cost nothing, or 0. */
    private float harmless;

    private long since;
    private long lastSlowAt;
    private long measuredAt;

    private float last = Float.NaN;
    private float lastButOne = Float.NaN;
    private float roughness;
    private float level;

    // Means over the present run of evidence.
    private float excess;
    private float excessBeforeLast;
    private float lostShare;
    private float own;
    private float peers;
    private int run;

    /** Says whether this window alone stands far out, when none before it did. */
    public boolean add(Reading reading, Scale scale, long windowStart, long windowEnd) {
        double sigma = Math.max(scale.sigma(), roughness / 2);
        double shift = Math.max(2 * scale.minExcess(), sigma);
        double evidence = shift * (reading.excess() - shift / 2) / (sigma * sigma);
        boolean starts = score == 0 && evidence > 0;
        if (starts) {
            since = windowStart;
            run = 0;
            harmless = 0;
        }
        // A rank that was always a little slow and is now far slower has a new fault, which began with the last window.
        double jump = 2 * excessBeforeLast + JUMP_SIGMAS * sigma;
        if (run > FIGURES_MEMORY && Math.min(last, reading.excess()) > jump) {
            since = windowStart - (windowEnd - windowStart);
            run = 1;
            harmless = 0;
        }
        double step = Math.max(-scale.maxEvidence(), Math.min(scale.maxEvidence(), evidence));
        score = (float) Math.max(0, Math.min(scale.threshold() + scale.maxEvidence() / 2, score + step));
        threshold = (float) scale.threshold();
        peak = confirmed || peak < 0 ? -1 : Math.max(peak, score);
        confirmed &= score > 0;
        lastSlowAt = evidence > 0 ? windowEnd : lastSlowAt;
        // A suspect that recovers keeps its figures. The second window replaces the first, which the fault only grazed.
        if (!confirmed || evidence > 0) {
            average(reading, 1f / Math.min(Math.max(1, run++), FIGURES_MEMORY));
        }
        remember((float) reading.excess(), scale);
        measuredAt = windowEnd;
        return starts && evidence >= scale.maxEvidence() / 2;
    }

    private void average(Reading reading, float weight) {
        excessBeforeLast = excess;
        excess += weight * (float) (reading.excess() - excess);
        lostShare += weight * (float) (reading.lostShare() - lostShare);
        own += weight * (float) (reading.own() - own);
        peers += weight * (float) (reading.peers() - peers);
    }

    private void remember(float latest, Scale scale) {
        if (measuredAt != 0) {
            double change = Math.min(Math.abs(latest - last), MAX_CHANGE * Math.max(scale.sigma(), roughness));
            roughness += (float) (change - roughness) / ROUGHNESS_MEMORY;
        }
        level += (latest - level) / (measuredAt == 0 ? 1 : 2);
        lastButOne = last;
        last = latest;
    }

    /** How high a run of evidence got that has just come to nothing, or 0. */
    double takeChancePeak() {
        if (score > 0) {
            return 0;
        }
        double reached = Math.max(0, peak);
        peak = 0;
        return reached;
    }

    /** Ends the present run of evidence. */
    public void drop() {
        confirmed = false;
        score = 0;
        peak = 0;
    }

    /** Dates the run of evidence that the next window will begin. */
    public void beginAt(long time) {
        score = Float.MIN_NORMAL;
        since = time;
        run = 0;
        harmless = 0;
    }

    /** Whether the sum has reached this part of its threshold. */
    public boolean hasReached(double part) {
        return score > 0 && score >= part * threshold;
    }

    /** Marks the present run of evidence as a real fault. That lasts until the sum is back at zero. */
    public void confirm() {
        confirmed = true;
    }

    public boolean isConfirmed() {
        return confirmed;
    }

    /** Marks the present run as the rank's habit, for as long as its excess does not grow well beyond what it is now. */
    public void dismiss() {
        harmless = harmless == 0 ? excess : harmless;
    }

    /** Whether it was, and the excess is now under this many times what it was then. */
    public boolean isHabit(double margin) {
        return !confirmed && harmless > 0 && excess < margin * harmless;
    }

    public boolean isDismissed() {
        return isHabit(HABIT_MARGIN);
    }

    /** When the present run of evidence began. */
    public long since() {
        return since;
    }

    /** The end of the last window that counted against the rank. */
    public long lastSlowAt() {
        return lastSlowAt;
    }

    public long measuredAt() {
        return measuredAt;
    }

    /** The means over the present run of evidence. */
    public Reading figures() {
        return new Reading(excess, lostShare, own, peers);
    }

    /** The excess of the last few windows, whatever the run of evidence. */
    public double level() {
        return level;
    }

    /** The excess of one or two windows ago, or NaN. */
    double earlier(int windows) {
        return windows == 1 ? last : lastButOne;
    }
}
