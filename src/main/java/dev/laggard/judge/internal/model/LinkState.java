package dev.laggard.judge.internal.model;

import dev.laggard.telemetry.Link;

/** The speed of one rank's sends to one peer, and whether it has been slow for long enough to count. */
public final class LinkState {
    private static final double STRIKES = 3;
    private static final int CALM_WINDOWS = 2;
    /** A link that is idle nearly all the time delays nobody, however slow. */
    private static final double MIN_LOST_SHARE = 0.002;

    public long measuredAt;
    public long window;
    /** Wire time per byte, or per step where bytes are unknown. */
    public double cost;
    /** Only steps of about one size are comparable. */
    public int sizeClass;

    private double busyShare;
    private long steps;

    public double ratio = 1;
    /** The ratio while it was slow. */
    public double slowRatio = 1;

    public double peerCost;
    public double lostShare;
    public long since;
    public boolean slow;
    /** The id of the process that it is held against, or 0. */
    public int blamed;

    public boolean blamedOnNic;

    private double strikes;
    private int calm;

    public void measure(Link link, long now) {
        measuredAt = now;
        window = Math.max(1, link.durMicros());
        steps = link.steps();
        cost = (double) link.wireMicros() / (link.bytes() > 0 ? link.bytes() : steps);
        sizeClass = link.bytes() > 0
                ? (int) Math.round(Math.log((double) link.bytes() / steps) / Math.log(2))
                : Integer.MIN_VALUE;
        busyShare = (double) link.wireMicros() / window;
    }

    public boolean countsBytes() {
        return sizeClass != Integer.MIN_VALUE;
    }

    public boolean isRising() {
        return strikes > 0;
    }

    /** Microseconds lost on each step. */
    public double stepDelay() {
        return lostShare * (double) window / (double) steps;
    }

    /** @param leastRatio where slow begins, given the job's noise */
    public void compare(double baseline, double leastRatio, Tick tick) {
        ratio = cost / baseline;
        double lost = Math.min(1, busyShare * (1 - 1 / ratio));
        if (ratio >= leastRatio && lost >= MIN_LOST_SHARE) {
            since = strikes == 0 ? measuredAt - window : since;
            strikes += ratio >= leastRatio * 4 / 3 ? 1.5 : 1;
            slow |= strikes >= STRIKES && measuredAt - since >= tick.thresholds().linkDuration;
            calm = 0;
            slowRatio = ratio;
            peerCost = baseline;
            lostShare = lost;
        } else if (slow && ratio >= Math.sqrt(leastRatio)) {
            calm = 0;
        } else if (!slow || ++calm >= CALM_WINDOWS) {
            strikes = 0;
            slow = false;
            blamed = 0;
            blamedOnNic = false;
        }
    }
}
