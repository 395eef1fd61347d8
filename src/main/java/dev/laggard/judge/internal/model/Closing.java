package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.telemetry.Heartbeat;
import dev.laggard.track.ProcessDigest;

/** What a process's last words show of whether it closed its communicators, as against being killed. */
final class Closing {
    /** With fewer calls, the records of a process that was killed end at its counters too often by chance. */
    private static final int MIN_CALLS_TO_MATCH = 10;

    /** CoMMA's limit for a call. */
    private static final long RECLAIM_TIMEOUT = 10 * SECOND;

    private boolean reportsCloses;
    private boolean lastBeatClosed;
    /** When a heartbeat first listed no open communicator. */
    private long closedAt;

    private boolean reclaims;
    private long reclaimsSince;
    private boolean flushed;

    void onHeartbeat(Heartbeat heartbeat, TrainingProcess process) {
        reportsCloses = heartbeat.reportsCloses();
        lastBeatClosed = !heartbeat.closed().isEmpty();
        if (!heartbeat.active().isEmpty()) {
            closedAt = 0;
        } else if (closedAt == 0
                && reportsCloses
                && (lastBeatClosed || process.memberships().stream().anyMatch(CommunicatorRank::isListed))) {
            closedAt = process.heartbeats().sentAt();
        }
    }

    void onActivity(ProcessDigest.Activity activity, long now) {
        reclaims = activity.reclaims();
        reclaimsSince = reclaims && reclaimsSince == 0 ? now : reclaimsSince;
        flushed = activity.flushed();
    }

    boolean endsWithUsualReclaims(TrainingProcess process) {
        return !flushed && reclaimsSince != 0 && reclaimsSince < process.lastOperations() - RECLAIM_TIMEOUT;
    }

    /** Whether a heartbeat has said that it closed. */
    boolean isReported() {
        return closedAt != 0;
    }

    /** When it closed, if it did: that is its last heartbeat unless one said so. */
    long time(TrainingProcess process) {
        return isReported() ? closedAt : process.heartbeats().sentAt();
    }

    /** NCCL before 2.27 reports no close, and leaves only a flushed file and a heartbeat off its schedule. */
    boolean isShown(TrainingProcess process) {
        HeartbeatTimer heartbeats = process.heartbeats();
        if (!heartbeats.isKnown()) {
            return flushed;
        }
        if (isReported() || !reportsCloses) {
            return isReported();
        }
        boolean scheduleKnown = process.progress().showsSchedule();
        if (process.lastOperations() == 0) {
            return heartbeats.wasOffSchedule() || (!scheduleKnown && lastBeatClosed);
        }
        if (heartbeats.wasOffSchedule()) {
            return process.hasRecordedAll();
        }
        return !scheduleKnown
                && process.memberships().stream().anyMatch(member -> member.enqueuedInAll() >= MIN_CALLS_TO_MATCH)
                && process.memberships().stream().allMatch(CommunicatorRank::recordsEndAtCounters);
    }

    /** Whether the close is only inferred from where its records end, which a kill can match by chance. */
    boolean isAGuess(TrainingProcess process) {
        return !isReported() && !lastBeatClosed && !process.heartbeats().wasOffSchedule();
    }

    /** Whether a clean exit would have shown in its telemetry. */
    boolean wouldShow(TrainingProcess process) {
        return process.heartbeats().isKnown() ? reportsCloses : reclaims && process.droppedAt() != 0;
    }
}
