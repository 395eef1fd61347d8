package dev.laggard.judge.internal.model;

/**
 * How much of a rank's excess work comes from getting more data than its peers in all-to-all.
 *
 * <p>Its uneven bytes bound that, loosely, since only part of its work grows with its data. Once the rank has been seen
 * healthy, and while its bytes stay as they were, the excuse is little more than the excess that it had then.
 */
public final class DataExcuse {
    private static final int MIN_WINDOWS = 6;
    private static final int MEMORY = 24;
    private static final int RECENT = 3;
    /** A hot rank also waits longer for its own transfers. Tuned on the scorecard. */
    private static final double MARGIN = 1.3;
    /** One window's bytes have grown beyond this factor. Tuned on the scorecard. */
    private static final double SUDDEN_GROWTH = 1.6;
    /** Routing changes from step to step, so the bytes have grown only beyond this factor. Tuned on the scorecard. */
    private static final double BOUND_NOISE = 1.2;

    /** The usual excess lags behind a rank that grows hot, and the first windows show too little. Tuned on the scorecard. */
    private static final double EXCESS_NOISE = 1.5;

    private float usualExcess;
    private float usualBound;
    private int windows;
    private float used;
    private float recentBound;

    /**
     * Returns the part of the time that is excused.
     *
     * @param excess its work beyond its peers', and {@code bound} the most that its bytes can account for
     */
    public double apply(double excess, double bound, boolean isHealthy) {
        recentBound += (float) (bound - recentBound) / RECENT;
        boolean isUsual = !mayHaveGrown() && bound <= SUDDEN_GROWTH * usualBound;
        double excuse = isUsual ? Math.min(bound, EXCESS_NOISE * Math.max(0, usualExcess)) : MARGIN * bound;
        if (isHealthy) {
            windows = Math.min(MEMORY, windows + 1);
            usualExcess += (float) (excess - usualExcess) / windows;
            usualBound += (float) (bound - usualBound) / windows;
        }
        used += (float) (Math.max(0, Math.min(excuse, excess)) - used) / MEMORY;
        return excuse;
    }

    /** Whether its bytes are more uneven than they were, or have not been seen for long enough to tell. */
    private boolean mayHaveGrown() {
        return windows < MIN_WINDOWS || recentBound > BOUND_NOISE * usualBound;
    }

    /** The part of the time that it has lately been excused. */
    public double used() {
        return used;
    }
}
