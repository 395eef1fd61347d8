package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import java.util.SortedMap;
import java.util.TreeMap;

/** The evidence against a process's links, which outlives a communicator that is rebuilt with the same ranks. */
public final class LinkMemory {
    private static final int MAX_LINKS = 64;
    /** The quiet spell of a NIC that flaps, and a rebuild after it. */
    private static final long TIMEOUT = 60 * SECOND;

    private final SortedMap<Long, LinkState.Strikes> byRanks = new TreeMap<>();

    private final NicFloor floor = new NicFloor();

    public NicFloor floor() {
        return floor;
    }

    public void remember(int rank, int peer, LinkState link) {
        byRanks.values().removeIf(strikes -> link.measuredAt() - strikes.lastSlowAt() > TIMEOUT);
        if (byRanks.size() < MAX_LINKS || byRanks.containsKey(key(rank, peer))) {
            byRanks.put(key(rank, peer), link.strikes());
        }
    }

    LinkState newLink(int rank, int peer, long now) {
        LinkState link = new LinkState();
        LinkState.Strikes earlier = byRanks.get(key(rank, peer));
        if (earlier != null && now - earlier.lastSlowAt() <= TIMEOUT) {
            link.inherit(earlier);
        }
        return link;
    }

    private static long key(int rank, int peer) {
        return (long) rank << Integer.SIZE | peer;
    }
}
