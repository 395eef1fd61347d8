package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import java.util.List;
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

    /** A healthy job's pace wanders by this much. */
    private static final double MIN_SHARE_TO_GO_ON = 0.03;
    /** What was lost longer ago than this stays as it was measured, even if the fault then changes its ways. */
    private static final long OPEN_TO_REVIEW = 300 * SECOND;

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
    /** What the last lap lost, if it was left out as a pause. */
    private double pausedMicros;

    private final Hiccups hiccups = new Hiccups();
    private long reviewedFrom;

    /**
     * @param chargeFrom the end of the baseline, somewhat before the first evidence
     * @param healthy null if unknown
     */
    public static LostTime starting(long since, long chargeFrom, PaceHistory pace, PaceHistory.@Nullable Pace healthy) {
        LostTime lost = new LostTime();
        lost.since = since;
        lost.kind = pace.kind();
        lost.healthyPace = healthy == null ? Double.NaN : healthy.microsPerCall();
        lost.hiccups.expect(healthy == null ? 0 : healthy.hiccups());
        lost.reviewedFrom = since;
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

    /** Whether no healthy pace is known. */
    public boolean isEstimate() {
        return Double.isNaN(healthyPace);
    }

    /**
     * Measures again, against a healthy pace that was seen only later. Returns the change in the time lost.
     *
     * @param from the start of the laps that can be measured; the time before them is taken to have lost alike
     */
    public long remeasure(PaceHistory pace, PaceHistory.Pace healthy, long from, Slowdown slowdown) {
        long before = micros();
        kind = pace.kind();
        healthyPace = healthy.microsPerCall();
        hiccups.expect(healthy.hiccups());
        lostMicros = 0;
        chargedUpTo = Math.max(since, from);
        long start = chargedUpTo;
        chargeLaps(pace, slowdown);
        lostMicros += measured() * (double) (start - since) / Math.max(SECOND, chargedUpTo - start);
        return micros() - before;
    }

    /** Returns the time newly lost, which is negative if too much had been assumed. */
    public long charge(PaceHistory pace, Slowdown slowdown, long now) {
        long before = micros();
        slowUntil = Math.max(slowUntil, slowdown.until());
        if (!isEstimate() && pace.kind() == kind) {
            chargeLaps(pace, slowdown);
            // Evidence can pause while the fault goes on, and the pace then shows it.
            for (PaceHistory.TimedLap lap : pace.after(chargedUpTo)) {
                if (1 - healthyPace / lap.pace() < Math.max(MIN_SHARE_TO_GO_ON, share / 2)) {
                    break;
                }
                slowUntil = Math.max(slowUntil, lap.end());
            }
            chargeLaps(pace, slowdown);
        } else if (slowUntil > chargedUpTo) {
            pace.charge(chargedUpTo, slowUntil);
            share = slowdown.share();
            lostMicros += share * (double) (slowUntil - chargedUpTo);
            chargedUpTo = slowUntil;
        }
        long unmeasured = slowdown.isOngoing()
                ? Math.max(
                        0,
                        Math.min(
                                now - chargedUpTo,
                                Math.max(pace.longestDelivery(), MAX_UNMEASURED + 2 * slowdown.longestDelay())))
                : 0;
        unmeasuredMicros = Math.max(0, share) * (double) unmeasured;
        return micros() - before;
    }

    private void chargeLaps(PaceHistory pace, Slowdown slowdown) {
        List<PaceHistory.TimedLap> slowed = pace.after(since);
        pace.charge(chargedUpTo, slowUntil).forEach(lap -> chargeLap(lap, slowed, slowdown));
        hiccups.review(slowed.stream().filter(lap -> lap.end() <= chargedUpTo).toList(), healthyPace);
        if (chargedUpTo - reviewedFrom > OPEN_TO_REVIEW) {
            lostMicros -= hiccups.takeLuck();
            reviewedFrom = chargedUpTo;
        }
        share = recentWall > 0 ? (recentLost - hiccups.recentLuck()) / recentWall : slowdown.share();
    }

    private double measured() {
        return lostMicros - hiccups.luck();
    }

    private void chargeLap(PaceHistory.TimedLap lap, List<PaceHistory.TimedLap> slowed, Slowdown slowdown) {
        chargedUpTo = lap.end();
        double healthy = healthyPace * (double) lap.calls();
        double lost = (double) lap.micros() - healthy;
        double usual = Math.max(Math.max(healthy, lastLoss), (double) slowdown.longestDelay());
        usual = Math.max(usual, healthy / (1 - Math.min(MAX_SHARE, slowdown.share())));
        lastLoss = lost;
        // Two in a row are no pause.
        lostMicros += PAUSE_FACTOR * lost > pausedMicros ? pausedMicros : 0;
        pausedMicros = lost > MIN_PAUSE && lost > PAUSE_FACTOR * usual ? lost : 0;
        if (pausedMicros > 0) {
            return;
        }
        lostMicros += lost;
        double kept = Math.exp(-(double) lap.micros() / SHARE_MEMORY);
        hiccups.add(lap, slowed, healthy, kept);
        // A lap from before the evidence is mostly healthy, and would water the share down.
        if (lap.start() >= since) {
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
        return Math.round(Math.max(0, measured() + unmeasuredMicros));
    }

    /** The part of the time that is lately being lost. */
    public double share() {
        return share;
    }

    /** The same over the whole slowdown, for its last entry. */
    public double meanShare() {
        return measured() / Math.max(SECOND, slowUntil - since);
    }

    /** The part of the time lost at this pace, or NaN if it cannot be compared with the healthy one. */
    public double lossAt(PaceHistory history, PaceHistory.Pace pace) {
        return history.kind() == kind ? 1 - healthyPace / pace.microsPerCall() : Double.NaN;
    }
}
