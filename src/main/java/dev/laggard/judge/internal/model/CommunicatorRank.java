package dev.laggard.judge.internal.model;

import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Link;
import dev.laggard.track.CommunicatorActivity;
import dev.laggard.track.Limits;
import dev.laggard.track.Usage;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A process as a rank of one communicator. */
@SuppressWarnings("NullAway.Init") // the roster sets the transient links
public final class CommunicatorRank {
    /** A stuck call posts no more than NCCL's buffers hold. A greater difference comes of lost lines or a late start. */
    private static final long MAX_IN_FLIGHT = 32 << 20;

    private final long comm;
    private final int rank;
    private boolean closed;

    private boolean listed;
    private Map<String, Long> enqueued = Map.of();
    private Map<String, Long> lastSizes = Map.of();
    private long netBytes;
    private long linkBytes;
    private Map<Integer, Long> sentBytes = Map.of();
    private Map<Integer, Long> receivedBytes = Map.of();

    // What its records say.
    private Map<String, Long> recorded = Map.of();
    private CommunicatorActivity.LastCall lastCall = CommunicatorActivity.LastCall.UNTIMED;

    // Each is made when first needed, since many jobs send only heartbeats.
    private @Nullable Usage usage;
    private @Nullable SortedMap<Integer, LinkState> links;

    private long reclaimedAt;

    transient TrainingProcess process;
    transient Communicator communicator;

    CommunicatorRank(long comm, int rank) {
        this.comm = comm;
        this.rank = rank;
    }

    @SuppressWarnings("unused") // for stored state
    private CommunicatorRank() {
        this(0, 0);
    }

    /** Says whether they differ from counters that were known. */
    boolean setCounters(Heartbeat.Active counters) {
        boolean changed = listed
                && !(enqueued.equals(counters.enqueued())
                        && netBytes == counters.netBytes()
                        && sentBytes.equals(counters.sentBytes())
                        && receivedBytes.equals(counters.receivedBytes()));
        closed = false;
        listed = true;
        enqueued = counters.enqueued();
        lastSizes = counters.lastSizes();
        netBytes = counters.netBytes();
        sentBytes = counters.sentBytes();
        receivedBytes = counters.receivedBytes();
        return changed;
    }

    void setRecords(CommunicatorActivity activity) {
        Map<String, Long> earlier = recorded;
        recorded = activity.recorded();
        if (recorded.size() < earlier.size()) {
            // A fold that began again, as in a restarted agent, has not seen the job's first calls.
            recorded = new TreeMap<>(earlier);
            recorded.putAll(activity.recorded());
        }
        lastCall = activity.lastCall();
    }

    void addLinkBytes(long bytes) {
        linkBytes += bytes;
    }

    public void close() {
        closed = true;
    }

    /** Says whether it sends to a new peer. */
    public boolean setUsage(Usage latest, long now) {

        int knownPeers = sendPeers().size();
        long reclaimed = usage == null ? 0 : usage.untimed() + usage.untimedSends();
        reclaimedAt = latest.untimed() + latest.untimedSends() > reclaimed ? now : reclaimedAt;
        if (largeCalls(latest) > (usage == null ? 0 : largeCalls(usage))) {
            communicator.noteLargeCall(now);
        }
        usage = latest;
        return knownPeers != latest.sendPeers().size();
    }

    private static long largeCalls(Usage usage) {
        return usage.timed() + usage.untimed() + usage.sends();
    }

    /** Says whether there was room for the link. */
    boolean measure(Link link, long now) {
        if (links == null) {
            links = new TreeMap<>();
        }
        if (links.size() >= Limits.LINKS_PER_PROCESS && !links.containsKey(link.peer())) {
            return false;
        }
        links.computeIfAbsent(link.peer(), peer -> process.linkMemory().newLink(rank, peer, now))
                .measure(link, now);
        return true;
    }

    public long comm() {
        return comm;
    }

    public int rank() {
        return rank;
    }

    public TrainingProcess process() {
        return process;
    }

    public Node node() {
        return process.node();
    }

    public Communicator communicator() {
        return communicator;
    }

    public boolean isClosed() {
        return closed;
    }

    /** Whether a heartbeat has listed it, which makes the counters known. */
    public boolean isListed() {
        return listed;
    }

    /** The last enqueued {@code seq_num}, or -1. */
    public long enqueued(String operation) {
        return enqueued.getOrDefault(operation, -1L);
    }

    /** Whether a peer has got further in some collective than its heartbeats or its records show of this one. */
    public boolean isBehindFrontier() {
        return !restsSinceABreak()
                && communicator.operations().stream()
                        .anyMatch(operation -> Math.max(enqueued(operation), recorded.getOrDefault(operation, -1L))
                                < communicator.frontier(operation));
    }

    /** Whether its records have caught up with its last heartbeat. */
    boolean hasRecordedAll() {
        return restsSinceABreak()
                || enqueued.entrySet().stream()
                        .allMatch(counter -> recorded.getOrDefault(counter.getKey(), -1L) >= counter.getValue());
    }

    /**
     * Whether the communicator last moved before a break in the process's telemetry ended, so that its last calls may be
     * lost, and the process has worked on since. One that stopped in the break has no such excuse.
     */
    private boolean restsSinceABreak() {
        long resumedAt =
                Math.max(process.heartbeats().resumedAt(), process.pidReports().resumedAt());
        return communicator.progress().last() < resumedAt && process.progress().lowerBound() > resumedAt;
    }

    /** Whether its records end just where its last heartbeat does. A process that is killed loses its last ones. */
    boolean recordsEndAtCounters() {
        return closed || !listed || enqueued.equals(recorded);
    }

    public CommunicatorActivity.LastCall lastCall() {
        return lastCall;
    }

    /** The bytes of its last enqueued call of that name, or 0 if heartbeats do not say. */
    public long lastSize(String operation) {
        return lastSizes.getOrDefault(operation, 0L);
    }

    /** The bytes of its collectives that it has handed to the network, finished or not; 0 if heartbeats do not say. */
    public long postedBytes() {
        return netBytes;
    }

    /** The bytes that its links have reported. */
    public long linkBytes() {
        return linkBytes;
    }

    /**
     * The bytes that it has posted in calls that have not finished, or -1 if its links' totals cannot tell. It is too
     * high until the last LINK line has come.
     */
    public long bytesInFlight() {
        long unfinished = netBytes - linkBytes;
        return linkBytes > 0 && unfinished >= 0 && unfinished <= MAX_IN_FLIGHT ? unfinished : -1;
    }

    public boolean hasSendInFlight() {
        return !sendPeers().isEmpty() && bytesInFlight() > 0;
    }

    public long enqueuedInAll() {
        return enqueued.values().stream().mapToLong(seq -> seq + 1).sum();
    }

    /** Point-to-point bytes issued, by peer. Heartbeats often lack them. */
    public Map<Integer, Long> sentBytes() {
        return sentBytes;
    }

    public long receivedBytes(int peer) {
        return receivedBytes.getOrDefault(peer, 0L);
    }

    public @Nullable Usage usage() {
        return usage;
    }

    public List<Integer> sendPeers() {
        return usage == null ? List.of() : usage.sendPeers();
    }

    /** When it was last heard to have had a large call reclaimed. */
    public long reclaimedAt() {
        return reclaimedAt;
    }

    /** Its outgoing links, by peer. */
    public Map<Integer, LinkState> links() {
        return links == null ? Map.of() : links;
    }
}
