package dev.laggard.judge.internal.model;

/** What a job's healthy links are like, and how far the comparison of its links has got. */
public final class LinkBaseline {
    /** About a quarter of an hour of LINK lines. */
    private static final int MEMORY = 100;
    /** One comparison can raise the spread to twice itself plus this, so that a fault's onset is not taken for noise. */
    private static final double MAX_JUMP = 0.05;

    private double spread;
    private long spreadsSeen;
    private long doneUpTo;
    private long comparedAt;
    private boolean anySlow;

    public void addSpread(double seen) {
        spread += (Math.min(seen, 2 * spread + MAX_JUMP) - spread) / Math.min(++spreadsSeen, MEMORY);
    }

    public void noteRound(long now, boolean compared, boolean foundSlow) {
        doneUpTo = now;
        comparedAt = compared ? now : comparedAt;
        anySlow = foundSlow;
    }

    /** The standard deviation of the log of a healthy link's wire time. */
    public double spread() {
        return spread;
    }

    /** Measurements up to this time have been looked at. */
    public long doneUpTo() {
        return doneUpTo;
    }

    public long comparedAt() {
        return comparedAt;
    }

    public boolean anySlow() {
        return anySlow;
    }
}
