package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.telemetry.OperationName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A NCCL communicator. Its size is never stated, so its known members are a lower bound. */
public final class Communicator {
    /** NCCL has fewer than ten collectives; the rest is room for other spellings. */
    private static final int MAX_OPERATION_NAMES = 32;

    /** After a pause of the whole job, its communicators are heard from again within this of each other. */
    private static final long MIN_IDLE = 15 * SECOND;

    private final long hash;
    /** The highest {@code seq_num} that any member has enqueued, by operation. */
    private final SortedMap<String, Long> frontier = new TreeMap<>();

    /** When that last rose. */
    private final SortedMap<String, Long> advancedAt = new TreeMap<>();

    private final Progress progress = new Progress();
    private final Beat beat = new Beat();
    private boolean carriesData;
    private boolean anyTimed;
    private long largeCallAt;
    private long idleSince;
    private long resumedAt;

    // When its calls were first and last counted, and how many there were at first.
    private long firstCountedAt;
    private long lastCountedAt;
    private long firstCount;

    // What the present second's digests showed, until the tick takes it.
    private transient long movedAt;
    private transient long movedAfter;

    private final transient List<CommunicatorRank> members = new ArrayList<>();
    final transient Map<Integer, CommunicatorRank> byRank = new HashMap<>();
    private transient boolean spansNodes;

    Communicator(long hash) {
        this.hash = hash;
    }

    @SuppressWarnings("unused") // for stored state
    private Communicator() {
        this(0);
    }

    /** Says whether a member has got further than any before it. */
    boolean advanceFrontier(Map<String, Long> enqueued, long at) {
        boolean advanced = false;
        for (var counter : enqueued.entrySet()) {
            String operation = counter.getKey();
            boolean room = frontier.size() < MAX_OPERATION_NAMES || frontier.containsKey(operation);
            if (room && counter.getValue() > frontier.getOrDefault(operation, -1L)) {
                frontier.put(operation, counter.getValue());
                advancedAt.merge(operation, at, Math::max);
                advanced = true;
            }
        }
        if (advanced) {
            firstCount = firstCountedAt == 0 ? calls() : firstCount;
            firstCountedAt = firstCountedAt == 0 ? at : firstCountedAt;
            lastCountedAt = Math.max(lastCountedAt, at);
            beat.add(calls(), callsPerSecond(), lastCountedAt);
        }
        return advanced;
    }

    void noteProgress(long estimate, long lowerBound) {
        movedAt = Math.max(movedAt, estimate);
        movedAfter = Math.max(movedAfter, lowerBound);
    }

    void noteCalls(boolean withData, boolean timed) {
        carriesData |= withData;
        anyTimed |= timed;
    }

    void noteLargeCall(long now) {
        resumedAt = idleSince != 0 && now - idleSince >= MIN_IDLE ? now : resumedAt;
        idleSince = 0;
        largeCallAt = now;
    }

    /** It makes no large calls while the job's other communicators do. */
    public void noteIdle(long now) {
        idleSince = idleSince == 0 ? now : idleSince;
    }

    /** When it last made large calls again after that, or 0. */
    public long resumedAt() {
        return resumedAt;
    }

    /** When a record of a send or a large collective was last heard of, or 0. */
    public long largeCallAt() {
        return largeCallAt;
    }

    void refresh(Tick tick) {
        progress.update(movedAt, movedAfter, tick);
        movedAt = 0;
        movedAfter = 0;
    }

    /** Whether collectives have followed each other with no longer gap than this, up to now. */
    boolean isInSteadyUse(long maxGap, long now) {
        return now - lastCountedAt <= maxGap && !progress.isStarting() && progress.recentGap(0) <= maxGap;
    }

    /** Whether the last call of one of its collectives lies between two times. */
    public boolean lastMadeAnyBetween(long from, long until) {
        return advancedAt.values().stream().anyMatch(at -> at >= from && at <= until);
    }

    public Progress progress() {
        return progress;
    }

    /** Whether it is known to make large calls, or sends. */
    public boolean carriesData() {
        return carriesData;
    }

    public boolean anyTimed() {
        return anyTimed;
    }

    /** Its collectives' rate up to the last one; 0 while unknown. */
    double callsPerSecond() {
        long span = lastCountedAt - firstCountedAt;
        return span < SECOND ? 0 : (double) (calls() - firstCount) * SECOND / (double) span;
    }

    Beat beat() {
        return beat;
    }

    private long calls() {
        long calls = 0;
        for (long seq : frontier.values()) {
            calls += seq + 1;
        }
        return calls;
    }

    public long reductions() {
        return frontier(OperationName.ALL_REDUCE.label()) + frontier(OperationName.REDUCE_SCATTER.label()) + 2;
    }

    long frontier(String operation) {
        return frontier.getOrDefault(operation, -1L);
    }

    void sortMembers() {
        members.clear();
        members.addAll(byRank.values());
        members.sort(Comparator.comparingInt(CommunicatorRank::rank));
        spansNodes = members.stream()
                .anyMatch(member -> member.node() != members.get(0).node());
    }

    public long hash() {
        return hash;
    }

    /** The names of the collectives that have been counted. */
    public Set<String> operations() {
        return frontier.keySet();
    }

    /** In the order of their ranks. */
    public List<CommunicatorRank> members() {
        return members;
    }

    public @Nullable CommunicatorRank member(int rank) {
        return byRank.get(rank);
    }

    public int size() {
        return members.size();
    }

    public boolean spansNodes() {
        return spansNodes;
    }

    public boolean isClosed() {
        return members.stream()
                .allMatch(member ->
                        member.isClosed() || member.process().liveness().hasLeft());
    }
}
