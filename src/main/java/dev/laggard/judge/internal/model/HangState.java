package dev.laggard.judge.internal.model;

import dev.laggard.verdict.Kind;
import org.jspecify.annotations.Nullable;

/** Where a job is in its life, the hang that is open on it, and the stall that is in progress. */
public final class HangState {
    public enum Phase {
        RUNNING,
        /** Most processes have closed. */
        FINISHING,
        FINISHED,
        /** All processes are gone, whether or not that is a finding. */
        GONE,
        /** The scheduler says that it is over, and nothing is left to report. */
        STOPPED
    }

    private Phase phase = Phase.RUNNING;

    private @Nullable Kind open;
    private long openedAt;
    private long lostMicros;
    private long chargedUpTo;

    // The stall in progress, whether it is reported or tolerated as a known pause.
    private String signature = "";
    private long stalledSince;
    private long toleratedStallMicros;

    /** When the scheduler was last known to hold the job suspended. */
    long suspendedUntil;

    public Phase phase() {
        return phase;
    }

    public void enter(Phase next) {
        phase = next;
    }

    /** The reason of the open hang, if there is one. */
    public @Nullable Kind open() {
        return open;
    }

    public long openedAt() {
        return openedAt;
    }

    /** @param since when the job stopped */
    public void open(Kind kind, long since, long now) {
        open = kind;
        openedAt = now;
        chargedUpTo = since;
        lostMicros = 0;
    }

    /** A surer verdict takes over the open one's cost. */
    public void replace(Kind kind, long now) {
        open = kind;
        openedAt = now;
    }

    public void close() {
        open = null;
    }

    public long lostMicros() {
        return lostMicros;
    }

    /** Counts the time up to {@code until} as lost, and returns how much of it is new. */
    public long chargeUpTo(long until) {
        long more = Math.max(0, until - chargedUpTo);
        lostMicros += more;
        chargedUpTo += more;
        return more;
    }

    /** Takes back, and returns, what was charged for the time after progress had resumed. */
    public long refundFrom(long resumedAt) {
        long refund = Math.min(lostMicros, Math.max(0, chargedUpTo - resumedAt));
        lostMicros -= refund;
        return refund;
    }

    public void noteStall(String itsSignature, long since, long toleratedMicros) {
        signature = itsSignature;
        stalledSince = since;
        toleratedStallMicros = toleratedMicros;
    }

    public void endStall() {
        stalledSince = 0;
    }

    /** 0 if no stall is in progress. */
    public long stalledSince() {
        return stalledSince;
    }

    public String stallSignature() {
        return signature;
    }

    public long toleratedStallMicros() {
        return toleratedStallMicros;
    }
}
