package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Link;
import dev.laggard.track.CommunicatorActivity;
import dev.laggard.track.ProcessDigest;
import org.jspecify.annotations.Nullable;

/** Dates the progress that a process's counters, links and records show, for it and for its communicators. */
final class ProcessProgress {
    /**
     * Progress that arrives later than this is dated this far back, or a backlog would look like a stall. CoMMA holds a
     * record for up to 10 s, and the agent and the broker add a few.
     */
    private static final long MAX_BACKDATING = 15 * SECOND;

    /** With fewer heartbeats that showed progress, their schedule may not be known yet. */
    private static final int MIN_SIGNS_FOR_SCHEDULE = 2;

    /** CoMMA's own line between small and large collectives. */
    private static final long SMALL_BYTES = 64 * 1024;

    private long last;
    private long lowerBound;
    private long changedAt;

    // How many heartbeats showed progress, when the last one did, and the longest gap lately between two.
    private long signs;
    private long lastSignAt;
    private long signGap;

    void onCounters(CommunicatorRank member, Heartbeat.Active counters, long previousBeat, long now) {
        long sentAt = member.process().heartbeats().sentAt();
        if (member.setCounters(counters)) {
            note(member, previousBeat, previousBeat, now);
            countSign(sentAt);
        }
        if (member.communicator().advanceFrontier(counters.enqueued(), sentAt)) {
            note(member, Math.max(sentAt, now - MAX_BACKDATING), 0, now);
        }
        member.communicator().noteCalls(counters.netBytes() > SMALL_BYTES * member.enqueuedInAll(), false);
    }

    private void countSign(long sentAt) {
        if (sentAt > lastSignAt) {
            signGap = signs == 0 ? 0 : Math.max(sentAt - lastSignAt, signGap / 2);
            signs++;
            lastSignAt = sentAt;
        }
    }

    void onLink(CommunicatorRank sender, Link link, long now) {
        NodeClock clock = sender.node().clock();
        if (clock.isKnown()) {
            long windowStart = clock.toArrivalTime(link.ts(), now) - link.durMicros();
            note(sender, windowStart, windowStart, now);
        }
    }

    void onActivity(TrainingProcess process, ProcessDigest.Activity activity, long now) {
        NodeClock clock = process.node().clock();
        // What a close flushes from the buffer is no news, however late it comes.
        boolean isFlush = process.closing().isReported()
                || activity.communicators().stream()
                        .anyMatch(each -> each.lastCall() == CommunicatorActivity.LastCall.UNFINISHED);
        long earliest = isFlush && clock.isKnown() ? 0 : now - MAX_BACKDATING;
        noteRecords(null, clock, activity.latest(), earliest, now);
        for (CommunicatorActivity each : activity.communicators()) {
            CommunicatorRank member = process.membership(each.comm());
            if (member != null) {
                member.setRecords(each);
                member.communicator().noteCalls(each.carriesData(), each.anyTimed());
                member.communicator().advanceFrontier(each.recorded(), clock.toArrivalTime(each.latest(), now));
                // Another communicator's records can push these out of the buffer long after they were made.
                noteRecords(member, clock, each.latest(), 0, now);
            }
        }
    }

    private void noteRecords(
            @Nullable CommunicatorRank member, NodeClock clock, long latestTs, long earliest, long now) {
        long at = clock.toArrivalTime(latestTs, now);
        note(member, Math.max(at, earliest), clock.isKnown() ? at : 0, now);
    }

    private void note(@Nullable CommunicatorRank member, long estimate, long proven, long now) {
        if (member != null) {
            member.communicator().noteProgress(estimate, proven);
        }
        last = Math.max(last, estimate);
        lowerBound = Math.max(lowerBound, proven);
        changedAt = now;
    }

    long last() {
        return last;
    }

    long lowerBound() {
        return lowerBound;
    }

    long changedAt() {
        return changedAt;
    }

    long signs() {
        return signs;
    }

    long signGap() {
        return signGap;
    }

    /** Whether enough heartbeats have come to tell one that is off their schedule. */
    boolean showsSchedule() {
        return signs >= MIN_SIGNS_FOR_SCHEDULE;
    }
}
