package dev.laggard.judge.internal.model;

import dev.laggard.telemetry.Fact;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.JobState;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Source;
import dev.laggard.track.ProcessDigest;
import dev.laggard.track.internal.Timings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One process of a training job, which drives one GPU, and what has been heard of it. */
@SuppressWarnings("NullAway.Init") // the roster sets the transient links
public final class TrainingProcess {
    public static final int NO_STAGE = -1;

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
    private final ProcessProgress progress = new ProcessProgress();
    private final Closing closing = new Closing();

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
        schedulerWord.onHeartbeat(heartbeats.sentAt());
        closing.onHeartbeat(heartbeat, this);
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
        progress.onCounters(member, counters, previousBeat, now);
    }

    public void onJobState(JobState.State state, long now) {
        schedulerWord.add(state, droppedAt != 0 || closing.isReported(), now);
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
        progress.onLink(sender, link, now);
        sender.addLinkBytes(link.bytes());
        linkMeasuredAt = sender.measure(link, now) ? now : linkMeasuredAt;
    }

    public void onActivity(ProcessDigest.Activity activity, long now) {
        lastOperations = now;
        stepMicros = activity.stepMicros();
        closing.onActivity(activity, now);
        if (activity.latest() > droppedTs) {
            droppedAt = 0;
        }
        progress.onActivity(this, activity, now);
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
        return progress.changedAt();
    }

    /** The last proof of life. Operations are none, because they may have lain in a buffer. */
    public long lastAlive() {
        long proven = Math.max(heartbeats.sentAt(), pidReports.sentAt());
        return proven == 0 && droppedAt != 0 ? announcedAt : proven;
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
                && !progress.showsSchedule()
                && (announcedAt != 0 || lastOperations == 0)
                && Liveness.of(this, tick.thresholds().assumedInterval, tick).hasLeft();
    }

    /** Whether its records reach as far as its heartbeats, as they do once a close has flushed the file. */
    public boolean hasRecordedAll() {
        return lastOperations != 0 && memberships.stream().allMatch(CommunicatorRank::hasRecordedAll);
    }

    Closing closing() {
        return closing;
    }

    public ClosedCommunicators closedCommunicators() {
        return closedCommunicators;
    }

    ProcessProgress progress() {
        return progress;
    }

    /** Whether CoMMA had given up on calls of its before, and held its last ones no less long, so none was cut off. */
    public boolean endsWithUsualReclaims() {
        return closing.endsWithUsualReclaims(this);
    }

    /** Whether a clean exit would have shown in its telemetry. */
    public boolean wouldShowCleanExit() {
        return closing.wouldShow(this);
    }

    public long linkMeasuredAt() {
        return linkMeasuredAt;
    }

    long stepMicros() {
        return stepMicros;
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
