package dev.laggard.judge.internal.model;

import dev.laggard.telemetry.Link;

/**
 * The speed of one rank's sends to one peer, and whether it has been slow for long enough to count. Each slow window is
 * a strike, and each healthy one takes part of a strike back, so a link that flaps adds up too.
 */
public final class LinkState {
    /** Three slow windows, or two that are a third slower still. Tuned on the scorecard, like the next three. */
    private static final double STRIKES = 3;

    private static final double CLEAR_MARGIN = 4.0 / 3;
    private static final double CLEAR_STRIKE = 1.5;
    private static final double FORGIVEN = 0.25;
    private static final int CALM_WINDOWS = 2;
    /** A link that is idle nearly all the time delays nobody, however slow. */
    private static final double MIN_LOST_SHARE = 0.002;
    /** Over sockets nothing is ever counted as waiting for the receiver; over RDMA some always is. */
    private static final int MIN_WAIT_DIVISOR = 1_000;

    private static final int NO_BYTES = Integer.MIN_VALUE;

    private long measuredAt;
    private long window;
    private double cost;
    private int sizeClass;
    private double busyShare;
    private long steps;
    private boolean neverWaits;

    private double ratio = 1;
    private double slowRatio = 1;
    private double peerCost;
    private double lostShare;
    private long since;
    private long lastSlowAt;
    private boolean slow;
    private int blamed;
    private boolean blamedOnNic;

    private double strikes;
    private int calm;
    private int streak;

    void measure(Link link, long now) {
        // The short line at a process's exit also holds the steps that CoMMA had not handed over yet.
        long micros = Math.max(1, 2 * link.durMicros() < window ? window : link.durMicros());
        measuredAt = now;
        window = Math.max(1, link.durMicros());
        steps = link.steps();
        cost = (double) link.wireMicros() / (link.bytes() > 0 ? link.bytes() : steps);
        sizeClass =
                link.bytes() > 0 ? (int) Math.round(Math.log((double) link.bytes() / steps) / Math.log(2)) : NO_BYTES;
        busyShare = (double) link.wireMicros() / micros;
        neverWaits =
                link.waitMicros() != Link.UNKNOWN_WAIT && link.waitMicros() <= link.wireMicros() / MIN_WAIT_DIVISOR;
    }

    /** @param minRatio where slow begins, given the job's noise */
    public void compare(double baseline, double minRatio, long minDuration) {
        ratio = cost / baseline;
        double lost = Math.min(1, busyShare * (1 - 1 / ratio));
        streak = ratio >= minRatio ? streak + 1 : 0;
        if (ratio >= minRatio && lost >= MIN_LOST_SHARE) {
            since = strikes == 0 ? measuredAt - window : since;
            lastSlowAt = measuredAt;
            strikes = Math.min(STRIKES, strikes + (ratio >= minRatio * CLEAR_MARGIN ? CLEAR_STRIKE : 1));
            slow |= strikes >= STRIKES && measuredAt - since >= minDuration;
            calm = 0;
            slowRatio = ratio;
            peerCost = baseline;
            lostShare = lost;
        } else if (slow && ratio >= Math.sqrt(minRatio)) {
            lastSlowAt = measuredAt;
            calm = 0;
        } else {
            calm = Math.min(CALM_WINDOWS, calm + 1);
            strikes = Math.max(0, Math.min(STRIKES, strikes) - FORGIVEN);
            if (calm == CALM_WINDOWS) {
                slow = false;
                blamed = 0;
                blamedOnNic = false;
            }
        }
    }

    /** What a link in a rebuilt communicator takes over. */
    public record Strikes(double count, long since, long lastSlowAt) {}

    public Strikes strikes() {
        return new Strikes(strikes, since, lastSlowAt);
    }

    void inherit(Strikes earlier) {
        strikes = earlier.count();
        since = earlier.since();
        lastSlowAt = earlier.lastSlowAt();
    }

    /** Holds it against a process until it has recovered. */
    public void blame(TrainingProcess process, boolean onNic) {
        blamed = process.id();
        blamedOnNic = onNic;
    }

    public boolean isBlamed() {
        return blamed != 0;
    }

    public boolean isBlamedOn(TrainingProcess process) {
        return blamed == process.id();
    }

    public boolean isBlamedOnNic() {
        return blamedOnNic;
    }

    public boolean isSlow() {
        return slow;
    }

    /** Whether it is slow, or may be about to be found so. */
    public boolean isRising() {
        return strikes > 0 && calm < CALM_WINDOWS;
    }

    /** For how long it has been slow in every window. */
    public long slowThroughout() {
        return streak * window;
    }

    public boolean neverWaits() {
        return neverWaits;
    }

    public long measuredAt() {
        return measuredAt;
    }

    public long window() {
        return window;
    }

    /** Wire time per byte, or per step where bytes are unknown. */
    public double cost() {
        return cost;
    }

    /** The part of its last window that it was on the wire. */
    public double busyShare() {
        return busyShare;
    }

    /** Whether it carries next to nothing. Such transfers take the network's latency, however narrow the way. */
    public boolean isNearlyIdle() {
        return busyShare < MIN_LOST_SHARE;
    }

    public boolean countsBytes() {
        return sizeClass != NO_BYTES;
    }

    /** Only steps of about one size are comparable. */
    public int sizeClass() {
        return sizeClass;
    }

    /** Its last cost over its peers'. */
    public double ratio() {
        return ratio;
    }

    /** The same when it was last slow; {@link #peerCost} and {@link #lostShare} are from then too. */
    public double slowRatio() {
        return slowRatio;
    }

    public double peerCost() {
        return peerCost;
    }

    /** The part of the time that it spends on the wire beyond what its peers would. */
    public double lostShare() {
        return lostShare;
    }

    /** The time from one network step to the next. */
    public double microsPerStep() {
        return (double) window / (double) steps;
    }

    public long since() {
        return since;
    }

    public long lastSlowAt() {
        return lastSlowAt;
    }
}
