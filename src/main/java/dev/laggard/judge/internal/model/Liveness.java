package dev.laggard.judge.internal.model;

/** Whether a process is still there. */
public enum Liveness {
    ALIVE,
    /** Pulses list it, but its heartbeats have stopped: it is frozen, or its tap is. */
    NO_HEARTBEAT,
    /** Nothing comes from it or about it: it is dead, or its telemetry is lost. */
    UNREACHABLE,
    /** Its node's pulses no longer list it. */
    EXITED,
    /** It closed its communicators, at a clean end or in an abort. */
    CLOSED,
    /** It has only ever sent operations, whose absence proves nothing. */
    NO_LIVENESS_SOURCE;

    /** @param jobInterval the heartbeat interval to assume of a process that has not shown its own */
    static Liveness of(TrainingProcess process, long jobInterval, Tick tick) {
        if (process.hasClosedAll()) {
            return CLOSED;
        }
        boolean closed = process.closing().isShown(process);
        if (process.droppedAt() != 0) {
            return closed ? CLOSED : EXITED;
        }
        HeartbeatTimer heartbeats = process.heartbeats();
        HeartbeatTimer pidReports = process.pidReports();
        if (!heartbeats.isKnown() && !pidReports.isKnown()) {
            return closed && tick.silenceSince(process.lastOperations()) > tick.thresholds().minSilence
                    ? CLOSED
                    : NO_LIVENESS_SOURCE;
        }
        HeartbeatTimer own = heartbeats.isKnown() ? heartbeats : pidReports;
        // When a node's telemetry comes back, its pulses can be the first to arrive.
        long heard = Math.max(Math.max(own.arrivedAt(), process.lastOperations()), pidReports.resumedAt());
        if (!isOverdue(own, heard, jobInterval, tick)) {
            return ALIVE;
        }
        if (closed) {
            return CLOSED;
        }
        boolean listed = pidReports.isKnown() && !isOverdue(pidReports, pidReports.arrivedAt(), jobInterval, tick);
        return listed ? NO_HEARTBEAT : UNREACHABLE;
    }

    private static boolean isOverdue(HeartbeatTimer timer, long heard, long jobInterval, Tick tick) {
        return tick.silenceSince(heard) > silenceTimeout(timer.interval() != 0 ? timer.interval() : jobInterval, tick);
    }

    /** How long a sender with this interval may be silent. */
    public static long silenceTimeout(long interval, Tick tick) {
        return Math.max(tick.thresholds().minSilence, tick.thresholds().missedHeartbeats * interval);
    }

    public boolean hasLeft() {
        return this == UNREACHABLE || this == EXITED || this == CLOSED;
    }

    /** Gone, with no close. */
    public boolean hasVanished() {
        return this == UNREACHABLE || this == EXITED;
    }

    public boolean isUnheard() {
        return this == UNREACHABLE || this == NO_HEARTBEAT;
    }
}
