package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import org.jspecify.annotations.Nullable;

/**
 * The job time that a slowdown has cost: what its laps took, less what they would have taken at the pace before it.
 * Without such a pace, as in a job that was slow from its first step, it goes by the suspects' measured excess.
 */
public final class LostTime {
    /** A lap holds a pause of the job's own if it loses this much, and {@link #PAUSE_FACTOR} times what is usual. */
    private static final long MIN_PAUSE = 10 * SECOND;

    private static final int PAUSE_FACTOR = 3;
    private static final double MAX_SHARE = 0.95;
    /** The share is the mean over about this long, which covers a few bursts of a fault that comes and goes. */
    private static final long SHARE_MEMORY = 120 * SECOND;
    /** The latest laps are on their way for no longer than this: CoMMA's 10 s, its buffer, and a link's 10 s window. */
    private static final long MAX_UNMEASURED = 30 * SECOND;

    private long since;
    private long kind;
    private double healthyPace = Double.NaN;
    private long chargedUpTo;
    private double lostMicros;
    private double unmeasuredMicros;
    private double lastLoss;

    private double share;
    private double recentLost;
    private double recentWall;
    private long slowUntil;

    /**
     * @param chargeFrom the end of the baseline, somewhat before the first evidence
     * @param healthy null if unknown
     */
    public static LostTime starting(long since, long chargeFrom, PaceHistory pace, PaceHistory.@Nullable Pace healthy) {
        LostTime lost = new LostTime();
        lost.since = since;
        lost.kind = pace.kind();
        lost.healthyPace = healthy == null ? Double.NaN : healthy.microsPerCall();
        lost.chargedUpTo = healthy == null ? since : chargeFrom;
        return lost;
    }

    /**
     * What the rules know of the slowdown.
     *
     * @param until when it was last seen
     * @param share the part of the time that the worst suspect's excess amounts to
     * @param longestDelay the longest single delay that a suspect has caused
     */
    public record Slowdown(long until, boolean isOngoing, double share, long longestDelay) {}

    /** Returns the time newly lost, which is negative if too much had been assumed. */
    public long charge(PaceHistory pace, Slowdown slowdown, long now) {
        long before = micros();
        slowUntil = Math.max(slowUntil, slowdown.until());
        if (!Double.isNaN(healthyPace) && pace.kind() == kind) {
            pace.charge(chargedUpTo, slowUntil).forEach(lap -> chargeLap(lap, slowdown));
            share = recentWall > 0 ? recentLost / recentWall : slowdown.share();
        } else if (slowUntil > chargedUpTo) {
            pace.charge(chargedUpTo, slowUntil);
            share = slowdown.share();
            lostMicros += share * (double) (slowUntil - chargedUpTo);
            chargedUpTo = slowUntil;
        }
        long unmeasured = slowdown.isOngoing()
                ? Math.max(0, Math.min(now - chargedUpTo, MAX_UNMEASURED + 2 * slowdown.longestDelay()))
                : 0;
        unmeasuredMicros = Math.max(0, share) * (double) unmeasured;
        return micros() - before;
    }

    private void chargeLap(PaceHistory.TimedLap lap, Slowdown slowdown) {
        chargedUpTo = lap.end();
        double healthy = healthyPace * (double) lap.calls();
        double lost = (double) lap.micros() - healthy;
        double usual = Math.max(Math.max(healthy, lastLoss), (double) slowdown.longestDelay());
        usual = Math.max(usual, healthy / (1 - Math.min(MAX_SHARE, slowdown.share())));
        lastLoss = lost;
        if (lost > MIN_PAUSE && lost > PAUSE_FACTOR * usual) {
            return;
        }
        lostMicros += lost;
        // A lap from before the evidence is mostly healthy, and would water the share down.
        if (lap.start() >= since) {
            double kept = Math.exp(-(double) lap.micros() / SHARE_MEMORY);
            recentLost = kept * recentLost + lost;
            recentWall = kept * recentWall + (double) lap.micros();
        }
    }

    /** Takes back, and returns, what was assumed lost in laps that had not arrived. */
    public long settle() {
        long before = micros();
        unmeasuredMicros = 0;
        return micros() - before;
    }

    public long since() {
        return since;
    }

    public long micros() {
        return Math.round(Math.max(0, lostMicros + unmeasuredMicros));
    }

    /** The part of the time that is lately being lost. */
    public double share() {
        return share;
    }

    /** The same over the whole slowdown, for its last entry. */
    public double meanShare() {
        return lostMicros / Math.max(SECOND, slowUntil - since);
    }

    /** The part of the time lost at this pace, or NaN if it cannot be compared with the healthy one. */
    public double lossAt(PaceHistory history, PaceHistory.Pace pace) {
        return history.kind() == kind ? 1 - healthyPace / pace.microsPerCall() : Double.NaN;
    }
}
