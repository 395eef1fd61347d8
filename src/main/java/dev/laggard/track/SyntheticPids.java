package dev.laggard.track;

import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Source;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/**
 * Stands in pids for a node's processes whose producer names none: a process is known by its ranks, and a heartbeat
 * shows which ranks belong together.
 */
final class SyntheticPids {
    private static final int MAX_RANKS = 65_536;

    private final Map<Long, Long> pidByRank = new HashMap<>();
    private long lastPid = Source.NO_PID;

    long pidOf(long comm, int rank) {
        Long known = pidByRank.get(Hashes.mix(comm, rank));
        return known != null ? known : bind(Hashes.mix(comm, rank), --lastPid);
    }

    /** Returns {@link Source#NO_PID} for a heartbeat that lists no rank. */
    long pidOf(Heartbeat heartbeat) {
        long[] ranks = LongStream.concat(
                        heartbeat.active().stream()
                                .filter(active -> active.rank() != Heartbeat.NO_RANK)
                                .mapToLong(active -> Hashes.mix(active.comm(), active.rank())),
                        heartbeat.closed().stream()
                                .filter(closed -> closed.rank() != Heartbeat.NO_RANK)
                                .mapToLong(closed -> Hashes.mix(closed.comm(), closed.rank())))
                .toArray();
        if (ranks.length == 0) {
            return Source.NO_PID;
        }
        LongSummaryStatistics known = LongStream.of(ranks)
                .map(rank -> pidByRank.getOrDefault(rank, Source.NO_PID))
                .filter(pid -> pid != Source.NO_PID)
                .summaryStatistics();
        long pid = known.getCount() == 0 ? --lastPid : known.getMax();
        for (long rank : ranks) {
            bind(rank, pid);
        }
        return pid;
    }

    private long bind(long rank, long pid) {
        if (pidByRank.size() < MAX_RANKS || pidByRank.containsKey(rank)) {
            pidByRank.put(rank, pid);
        }
        return pid;
    }

    void keepOnly(LongPredicate pids) {
        pidByRank.values().removeIf(pid -> !pids.test(pid));
    }
}
