package dev.laggard.judge.internal.model;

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

    private final long hash;
    /** The highest {@code seq_num} that any member has enqueued, by operation. */
    private final SortedMap<String, Long> frontier = new TreeMap<>();

    public @Nullable WindowHistory slicer;

    private final transient List<CommunicatorRank> members = new ArrayList<>();
    final transient Map<Integer, CommunicatorRank> byRank = new HashMap<>();
    private transient boolean spansNodes;
    transient boolean hasNewMarks;

    Communicator(long hash) {
        this.hash = hash;
    }

    @SuppressWarnings("unused") // for stored state
    private Communicator() {
        this(0);
    }

    /** Says whether a member has got further than any before it. */
    boolean advanceFrontier(Map<String, Long> enqueued) {
        boolean advanced = false;
        for (var counter : enqueued.entrySet()) {
            String operation = counter.getKey();
            boolean room = frontier.size() < MAX_OPERATION_NAMES || frontier.containsKey(operation);
            if (room && counter.getValue() > frontier.getOrDefault(operation, -1L)) {
                frontier.put(operation, counter.getValue());
                advanced = true;
            }
        }
        return advanced;
    }

    void sortMembers() {
        members.clear();
        members.addAll(byRank.values());
        members.sort(Comparator.comparingInt(CommunicatorRank::rank));
        spansNodes = members.stream()
                .anyMatch(member -> member.node() != members.get(0).node());
    }

    /** Says whether marks have come since the last call. */
    public boolean takeNewMarks() {
        boolean had = hasNewMarks;
        hasNewMarks = false;
        return had;
    }

    public long hash() {
        return hash;
    }

    /** The names of the collectives that heartbeats have counted. */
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
