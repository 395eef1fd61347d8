package dev.laggard.judge.internal.model;

/**
 * Whether even the quickest of a process's links are slow, both those that it sends on and those that it receives on.
 * Waiting for a late rank slows some of its links, each by another amount. A slow NIC slows them all alike.
 */
public final class NicFloor {
    /** Times the cost of the job's quickest links. Tuned on the scorecard, like the next three. */
    private static final double SLOW = 2.75;
    /** The two ways of a slow NIC agree within this factor. */
    private static final double ALIKE = 1.25;
    /** Each window that is so is a strike, and any other takes part of one back, so that a NIC that flaps adds up too. */
    private static final double STRIKES = 2.5;

    private static final double FORGIVEN = 0.2;

    private boolean wasQuick;
    private boolean isSlowNow;
    private double strikes;
    private long since;
    private long lastSlowAt;
    private double ratio;
    private double cost;

    /** The ratios are those of its quickest links to the job's. They count once it has been quick: a pipeline's stage always waits. */
    public void add(double inRatio, double outRatio, LinkState quickestOut) {
        double least = Math.min(inRatio, outRatio);
        wasQuick |= least * least <= SLOW;
        isSlowNow = least >= SLOW && Math.max(inRatio, outRatio) <= ALIKE * least && wasQuick;
        if (isSlowNow) {
            since = strikes == 0 ? quickestOut.measuredAt() - quickestOut.window() : since;
            lastSlowAt = quickestOut.measuredAt();
            ratio = outRatio;
            cost = quickestOut.cost();
            strikes = Math.min(STRIKES + 1, strikes + 1);
        } else {
            strikes = Math.max(0, strikes - FORGIVEN);
        }
    }

    public boolean isSlow() {
        return isSlowNow && strikes >= STRIKES;
    }

    /** Whether it is slow, or has been in more than one late window. */
    public boolean isRising() {
        return strikes > 1;
    }

    public long since() {
        return since;
    }

    public long lastSlowAt() {
        return lastSlowAt;
    }

    /** That of its quickest sends when it was last slow, like {@link #cost}. */
    public double ratio() {
        return ratio;
    }

    public double cost() {
        return cost;
    }
}
