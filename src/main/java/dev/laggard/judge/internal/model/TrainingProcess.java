package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.telemetry.Fact;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Source;
import dev.laggard.track.ProcessDigest;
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

    // The roster keeps these.
    int id;
    int jobId;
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

    private final HeartbeatTimer pidReports = new HeartbeatTimer();
    private long droppedAt;
    /** Anything that the process wrote after this shows the pulse that dropped it to be wrong. */
    private long droppedTs;

    private long linkMeasuredAt;
    private long lastOperations;
    private long stepMicros;
    private boolean reclaims;
    private boolean flushed;

    private long lastProgress;
    private long lastProgressLowerBound;
    private long changedAt;

    /** The share of its time that it lately spent on its own work. */
    public float busy;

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
        if (member.setCounters(counters)) {
            noteProgress(previousBeat, previousBeat, now);
        }
        if (member.communicator().advanceFrontier(counters.enqueued())) {
            noteProgress(Math.max(heartbeats.sentAt(), now - MAX_BACKDATING), 0, now);
        }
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
        } else if (!listed && pidReports.isKnown() && !heartbeats.isAfter(nodeTs)) {
            droppedAt = Math.max(lastAlive(), sentAt);
            droppedTs = nodeTs;
        }
    }

    public void onLink(CommunicatorRank sender, Link link, long now) {
        if (node.clock().isKnown()) {
            long windowStart = node.clock().toArrivalTime(link.ts(), now) - link.durMicros();
            noteProgress(windowStart, windowStart, now);
        }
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
        long at = node.clock().toArrivalTime(activity.latest(), now);
        noteProgress(Math.max(at, now - MAX_BACKDATING), node.clock().isKnown() ? at : 0, now);
    }

    private void noteProgress(long estimate, long lowerBound, long now) {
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
        return Math.max(heartbeats.sentAt(), pidReports.sentAt());
    }

    /** Whether its last words were those of a clean exit: a close or, without heartbeats, a flushed file. */
    boolean showsCleanExit() {
        return heartbeats.isKnown() ? lastBeatClosed : flushed;
    }

    /** Whether a clean exit would have shown in its telemetry. */
    public boolean wouldShowCleanExit() {
        return heartbeats.isKnown() ? reportsCloses : reclaims && droppedAt != 0;
    }

    long linkMeasuredAt() {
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
