package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.telemetry.Fact;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.JobState;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Source;
import dev.laggard.track.CommunicatorActivity;
import dev.laggard.track.ProcessDigest;
import dev.laggard.track.internal.Timings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One process of a training job, which drives one GPU, and what has been heard of it. */
@SuppressWarnings("NullAway.Init") // the roster sets the transient links
public final class TrainingProcess {
    public static final int NO_STAGE = -1;
    /**
     * Progress that arrives later than this is dated this far back, or a backlog would look like a stall. CoMMA holds a
     * record for up to 10 s, and the agent and the broker add a few.
     */
    private static final long MAX_BACKDATING = 15 * SECOND;

    /** With fewer heartbeats that showed progress, their schedule may not be known yet. */
    private static final int MIN_SIGNS_FOR_SCHEDULE = 2;

    /** With fewer calls, the records of a process that was killed end at its counters too often by chance. */
    private static final int MIN_CALLS_TO_MATCH = 10;

    /** CoMMA's own line between small and large collectives. */
    private static final long SMALL_BYTES = 64 * 1024;

    // The roster keeps these.
    int id;
    int jobId;

    /** Processes with the same one are one job although no communicator shows it; 0 for most. */
    int launchId;
    /** Another process has its pid now. */
    boolean replaced;

    final List<CommunicatorRank> memberships = new ArrayList<>(2);

    private Source source;
    private long firstHeard;
    private long lastHeard;
    private long announcedAt;

    private final HeartbeatTimer heartbeats = new HeartbeatTimer();
    private boolean reportsCloses;
    private boolean lastBeatClosed;

    /** When a heartbeat first listed no open communicator. */
    private long closedAt;

    // How many heartbeats showed progress, when the last one did, and the longest gap lately between two.
    private long signs;
    private long lastSignAt;
    private long signGap;

    private final HeartbeatTimer pidReports = new HeartbeatTimer();
    private long droppedAt;
    private boolean droppedOffSchedule;
    /** Anything that the process wrote after this shows the pulse that dropped it to be wrong. */
    private long droppedTs;

    private final SchedulerWord schedulerWord = new SchedulerWord();

    private long linkMeasuredAt;
    private final ClosedCommunicators closedCommunicators = new ClosedCommunicators();
    private long lastOperations;
    private long stepMicros;
    private boolean reclaims;
    private boolean flushed;

    private long lastProgress;
    private long lastProgressLowerBound;
    private long changedAt;

    /** Made when first needed, since many jobs send only heartbeats. */
    private @Nullable WorkState work;

    private @Nullable LinkMemory linkMemory;

    transient Node node;
    transient int stage = NO_STAGE;
    transient Liveness liveness = Liveness.NO_LIVENESS_SOURCE;

    public void describe(Source description) {
        source = description;
    }

    public void onDigest(long now) {
        firstHeard = firstHeard == 0 ? now : firstHeard;
        lastHeard = now;
    }

    public void onAnnouncement(long now) {
        announcedAt = announcedAt == 0 ? now : announcedAt;
    }

    /** Notes the sign of life and the closes. The counters go to {@link #onCounters}. */
    public void onHeartbeat(Heartbeat heartbeat, long now) {
        node.clock().observe(heartbeat.ts(), now);
        heartbeats.add(heartbeat.ts(), node.clock().toArrivalTime(heartbeat.ts(), now), now);
        reportsCloses = heartbeat.reportsCloses();
        lastBeatClosed = !heartbeat.closed().isEmpty();
        schedulerWord.onHeartbeat(heartbeats.sentAt());
        if (!heartbeat.active().isEmpty()) {
            closedAt = 0;
        } else if (closedAt == 0
                && reportsCloses
                && (lastBeatClosed || memberships.stream().anyMatch(CommunicatorRank::isListed))) {
            closedAt = heartbeats.sentAt();
        }
        if (heartbeat.ts() > droppedTs && !heartbeat.active().isEmpty()) {
            droppedAt = 0;
        }
        if (heartbeat.reportsCloses()) {
            // A closed communicator is listed only once, and that heartbeat may have been lost. So all that were ever
            // listed count as closed until their counters come again.
            memberships.stream().filter(CommunicatorRank::isListed).forEach(CommunicatorRank::close);
        }
    }

    /** @param previousBeat when the heartbeat before this one was sent, which is all that a change proves */
    public void onCounters(CommunicatorRank member, Heartbeat.Active counters, long previousBeat, long now) {
        long sentAt = heartbeats.sentAt();
        if (member.setCounters(counters)) {
            noteProgress(member, previousBeat, previousBeat, now);
            countSign(sentAt);
        }
        if (member.communicator().advanceFrontier(counters.enqueued(), sentAt)) {
            noteProgress(member, Math.max(sentAt, now - MAX_BACKDATING), 0, now);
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

    public void onJobState(JobState.State state, long now) {
        schedulerWord.add(state, droppedAt != 0 || closedAt != 0, now);
    }

    /** @param listed whether its node's pulse has its pid */
    public void onPulse(long nodeTs, boolean listed, long now) {
        if (droppedAt != 0) {
            // A pid that returns is the same process only if it goes on in its communicators.
            return;
        }
        long sentAt = node.clock().toArrivalTime(nodeTs, now);
        if (listed && !hasClosedAll()) {
            pidReports.add(nodeTs, sentAt, now);
            lastHeard = now;
        } else if (!listed && (pidReports.isKnown() || isNewlyAnnounced(sentAt)) && !heartbeats.isAfter(nodeTs)) {
            droppedAt = Math.max(lastAlive(), sentAt);
            droppedTs = nodeTs;
            droppedOffSchedule = pidReports.isOffSchedule(nodeTs);
        }
    }

    /** A process can start and die between two pulses. */
    private boolean isNewlyAnnounced(long time) {
        return announcedAt != 0 && announcedAt < time && heartbeats.interval() == 0;
    }

    public void onLink(CommunicatorRank sender, Link link, long now) {
        if (node.clock().isKnown()) {
            long windowStart = node.clock().toArrivalTime(link.ts(), now) - link.durMicros();
            noteProgress(sender, windowStart, windowStart, now);
        }
        sender.addLinkBytes(link.bytes());
        linkMeasuredAt = sender.measure(link, now) ? now : linkMeasuredAt;
    }

    public void onActivity(ProcessDigest.Activity activity, long now) {
        lastOperations = now;
        stepMicros = activity.stepMicros();
        reclaims = activity.reclaims();
        flushed = activity.flushed();
        if (activity.latest() > droppedTs) {
            droppedAt = 0;
        }
        // What a close flushes from the buffer is no news, however late it comes.
        boolean isFlush = closedAt != 0
                || activity.communicators().stream()
                        .anyMatch(each -> each.lastCall() == CommunicatorActivity.LastCall.UNFINISHED);
        long earliest = isFlush && node.clock().isKnown() ? 0 : now - MAX_BACKDATING;
        noteRecords(null, activity.latest(), earliest, now);
        for (CommunicatorActivity each : activity.communicators()) {
            CommunicatorRank member = membership(each.comm());
            if (member != null) {
                member.setRecords(each);
                member.communicator().noteCalls(each.carriesData(), each.anyTimed());
                member.communicator()
                        .advanceFrontier(each.recorded(), node.clock().toArrivalTime(each.latest(), now));
                // Another communicator's records can push these out of the buffer long after they were made.
                noteRecords(member, each.latest(), 0, now);
            }
        }
    }

    public void onTimings(Timings timings, long now) {
        work = work == null ? new WorkState() : work;
        work.add(timings, now);
    }

    public LinkMemory linkMemory() {
        linkMemory = linkMemory == null ? new LinkMemory() : linkMemory;
        return linkMemory;
    }

    public @Nullable WorkState work() {
        return work;
    }

    private void noteRecords(@Nullable CommunicatorRank member, long latestTs, long earliest, long now) {
        long at = node.clock().toArrivalTime(latestTs, now);
        noteProgress(member, Math.max(at, earliest), node.clock().isKnown() ? at : 0, now);
    }

    private void noteProgress(@Nullable CommunicatorRank member, long estimate, long lowerBound, long now) {
        if (member != null) {
            member.communicator().noteProgress(estimate, lowerBound);
        }
        lastProgress = Math.max(lastProgress, estimate);
        lastProgressLowerBound = Math.max(lastProgressLowerBound, lowerBound);
        changedAt = now;
    }

    public int id() {
        return id;
    }

    public Source source() {
        return source;
    }

    public Node node() {
        return node;
    }

    /** Its pipeline stage, or {@link #NO_STAGE}. */
    public int stage() {
        return stage;
    }

    /** As of the present tick. */
    public Liveness liveness() {
        return liveness;
    }

    public boolean isReplaced() {
        return replaced;
    }

    public List<CommunicatorRank> memberships() {
        return memberships;
    }

    public @Nullable CommunicatorRank membership(long comm) {
        for (int i = 0; i < memberships.size(); i++) {
            if (memberships.get(i).comm() == comm) {
                return memberships.get(i);
            }
        }
        return null;
    }

    public boolean hasClosedAll() {
        for (int i = 0; i < memberships.size(); i++) {
            if (!memberships.get(i).isClosed()) {
                return false;
            }
        }
        return !memberships.isEmpty();
    }

    public HeartbeatTimer heartbeats() {
        return heartbeats;
    }

    /** The pulses of its node's agent that listed its pid. */
    public HeartbeatTimer pidReports() {
        return pidReports;
    }

    public long firstHeard() {
        return firstHeard;
    }

    public long lastHeard() {
        return lastHeard;
    }

    /** When the tap said that it had been loaded. */
    public long announcedAt() {
        return announcedAt;
    }

    /** When a pulse stopped listing it. */
    public long droppedAt() {
        return droppedAt;
    }

    /** When operations last arrived. */
    public long lastOperations() {
        return lastOperations;
    }

    /** When it last showed any change. */
    public long changedAt() {
        return changedAt;
    }

    /** The last proof of life. Operations are none, because they may have lain in a buffer. */
    public long lastAlive() {
        long proven = Math.max(heartbeats.sentAt(), pidReports.sentAt());
        return proven == 0 && droppedAt != 0 ? announcedAt : proven;
    }

    /** When it closed its communicators, if it did: that is its last heartbeat unless one said so. */
    public long closedAt() {
        return closedAt != 0 ? closedAt : heartbeats.sentAt();
    }

    /** Whether the pulse that dropped it came before its time, which shows an agent that reports exits at once. */
    public boolean wasDroppedOffSchedule() {
        return droppedAt != 0 && droppedOffSchedule;
    }

    public SchedulerWord schedulerWord() {
        return schedulerWord;
    }

    public boolean makesSends() {
        return memberships.stream().anyMatch(member -> !member.sendPeers().isEmpty());
    }

    public boolean isInJobWith(TrainingProcess other) {
        return jobId == other.jobId;
    }

    public boolean sendsToOtherNodes() {
        return memberships.stream()
                .anyMatch(member -> member.communicator().spansNodes()
                        && !member.sendPeers().isEmpty());
    }

    public boolean isIn(TrainingJob job) {
        return jobId == job.id();
    }

    public boolean isInJob() {
        return jobId != 0;
    }

    /** Whether it left so soon that its communicators may not connect it with the rest of its job. */
    public boolean hasLeftEarly(Tick tick) {
        return launchId == 0
                && signs < MIN_SIGNS_FOR_SCHEDULE
                && (announcedAt != 0 || lastOperations == 0)
                && Liveness.of(this, tick.thresholds().assumedInterval, tick).hasLeft();
    }

    /** Whether its records reach as far as its heartbeats, as they do once a close has flushed the file. */
    public boolean hasRecordedAll() {
        return lastOperations != 0 && memberships.stream().allMatch(CommunicatorRank::hasRecordedAll);
    }

    /**
     * Whether its last words were those of closing. NCCL before 2.27 reports no close, and leaves only a flushed file and
     * a heartbeat off its schedule.
     */
    boolean showsClose() {
        if (!heartbeats.isKnown()) {
            return flushed;
        }
        if (closedAt != 0 || !reportsCloses) {
            return closedAt != 0;
        }
        boolean scheduleKnown = signs >= MIN_SIGNS_FOR_SCHEDULE;
        if (lastOperations == 0) {
            return heartbeats.wasOffSchedule() || (!scheduleKnown && lastBeatClosed);
        }
        if (heartbeats.wasOffSchedule()) {
            return hasRecordedAll();
        }
        return !scheduleKnown
                && memberships.stream().anyMatch(member -> member.enqueuedInAll() >= MIN_CALLS_TO_MATCH)
                && memberships.stream().allMatch(CommunicatorRank::recordsEndAtCounters);
    }

    /** Whether its close is only inferred from where its records end, which a kill can match by chance. */
    boolean isCloseAGuess() {
        return closedAt == 0 && !lastBeatClosed && !heartbeats.wasOffSchedule();
    }

    public ClosedCommunicators closedCommunicators() {
        return closedCommunicators;
    }

    long signs() {
        return signs;
    }

    long signGap() {
        return signGap;
    }

    /** Whether a clean exit would have shown in its telemetry. */
    public boolean wouldShowCleanExit() {
        return heartbeats.isKnown() ? reportsCloses : reclaims && droppedAt != 0;
    }

    public long linkMeasuredAt() {
        return linkMeasuredAt;
    }

    long stepMicros() {
        return stepMicros;
    }

    long lastProgress() {
        return lastProgress;
    }

    long lastProgressLowerBound() {
        return lastProgressLowerBound;
    }

    /** The global rank if known, else the rank in its largest communicator, else -1. */
    public int rank() {
        int global = number(Fact.GLOBAL_RANK);
        if (global >= 0) {
            return global;
        }
        CommunicatorRank largest = null;
        for (CommunicatorRank member : memberships) {
            if (largest == null
                    || member.communicator().size() > largest.communicator().size()) {
                largest = member;
            }
        }
        return largest == null ? -1 : largest.rank();
    }

    /** The fact as a number, or -1. */
    public int number(Fact fact) {
        String text = source.fact(fact);
        try {
            return text.isEmpty() ? -1 : Math.max(-1, Integer.parseInt(text));
        } catch (NumberFormatException notANumber) {
            return -1;
        }
    }
}
