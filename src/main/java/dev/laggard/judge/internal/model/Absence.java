package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import org.jspecify.annotations.Nullable;

/** When a process of a job left or fell silent: between its last sign of life and the first proof of its absence. */
public record Absence(TrainingJob job, Tick tick) {
    /** Messages of different nodes can overtake each other by this much: each agent polls once a second. */
    public static final long REORDERING = 2 * SECOND;

    /** A CPU can enqueue for this long beyond a GPU that waits, however short the steps. Tuned on the scorecard. */
    private static final long MIN_RUN_ON = 3 * SECOND;

    /** A message is missing once it is a quarter of its interval and one poll of the agent overdue. */
    private static final int OVERDUE_DIVISOR = 4;

    /** For a process that closed, or whose pid is still listed, the last heartbeat. */
    public static long lastSign(TrainingProcess process) {
        if (hasClosedByHeartbeat(process)) {
            return process.closing().time(process);
        }
        return process.liveness() == Liveness.NO_HEARTBEAT
                ? process.heartbeats().sentAt()
                : process.lastAlive();
    }

    public long goneBy(TrainingProcess process) {
        if (hasClosedByHeartbeat(process)) {
            return process.closing().time(process);
        }
        if (process.droppedAt() != 0) {
            return process.droppedAt();
        }
        long interval = interval(process);
        return lastSign(process) + interval + interval / OVERDUE_DIVISOR + SECOND;
    }

    /** A heartbeat that may have been an ordinary one dates a departure less surely than the pulses do. */
    private static boolean hasClosedByHeartbeat(TrainingProcess process) {
        return process.liveness() == Liveness.CLOSED
                && process.heartbeats().isKnown()
                && !(process.closing().isAGuess(process) && process.droppedAt() != 0);
    }

    /** How often a sign of life was due. */
    public long interval(TrainingProcess process) {
        long own = process.heartbeats().interval();
        long heartbeats = own != 0 ? own : job.heartbeatIntervalOrAssumed(tick);
        long pulses = process.pidReports().interval();
        return process.liveness() != Liveness.NO_HEARTBEAT && pulses != 0 ? Math.min(heartbeats, pulses) : heartbeats;
    }

    /** Whether those it worked with certainly went on after the process left or fell silent. */
    public boolean isOutlived(TrainingProcess process) {
        boolean absent = process.liveness().hasLeft() || process.liveness() == Liveness.NO_HEARTBEAT;
        return absent && progressAround(process).lowerBound() > goneBy(process) + runOn();
    }

    /** The job's progress, unless the job went on only in other roles: then that of a peer who stopped with it. */
    public Progress progressAround(TrainingProcess absent) {
        long stoppedBy = goneBy(absent) + runOn();
        if (job.progress().lowerBound() > stoppedBy && !stillTakesPart(absent, stoppedBy)) {
            long workedUntil = job.hangs().stalledSince() != 0 ? 0 : lastSign(absent) - interval(absent) - runOn();
            for (CommunicatorRank member : absent.memberships()) {
                Progress work = workOfAPeer(member, stoppedBy);
                if (work != null
                        && !work.isStarting()
                        && work.lowerBound() <= stoppedBy
                        && work.last() >= workedUntil) {
                    return work;
                }
            }
        }
        return job.progress();
    }

    /** A collective needs all its ranks, so where one keeps recurring, only the silent process's telemetry is lost. */
    private boolean stillTakesPart(TrainingProcess absent, long stoppedBy) {
        return absent.liveness().isUnheard()
                && job.hangs().open() == null
                && absent.memberships().stream()
                        .map(CommunicatorRank::communicator)
                        .anyMatch(communicator -> communicator.progress().lowerBound() > stoppedBy
                                && communicator.isInSteadyUse(tick.thresholds().stallTimeout / 2, tick.now()));
    }

    private static @Nullable Progress workOfAPeer(CommunicatorRank member, long heardAfter) {
        for (CommunicatorRank peer : member.communicator().members()) {
            if (peer.process().liveness() == Liveness.ALIVE
                    && peer.process().lastAlive() > heardAfter
                    && !peer.isClosed()) {
                return UsualWork.of(peer.process()).progress();
            }
        }
        return null;
    }

    /** How long a job can go on before every rank has run into a missing one: this step and the next. */
    public long runOn() {
        return REORDERING + Math.max(MIN_RUN_ON, 2 * job.stepMicros());
    }
}
