package dev.laggard.track;

import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Source;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Cuts down the parts of a process's telemetry that would otherwise be kept whole, here and in the judge. */
final class Trimming {
    /** No rank has this number. It stands for all the peers that are left out, so that their progress still shows. */
    static final int OTHER_PEERS = -1;

    private Trimming() {}

    /** Returns the same source if its labels fit, and otherwise keeps those that do, in the order of their names. */
    static Source labels(Source source) {
        if (size(source.labels()) <= Limits.LABEL_CHARS) {
            return source;
        }
        Map<String, String> kept = new TreeMap<>();
        long chars = 0;
        for (Map.Entry<String, String> label : new TreeMap<>(source.labels()).entrySet()) {
            if (chars + size(label) <= Limits.LABEL_CHARS) {
                chars += size(label);
                kept.put(label.getKey(), label.getValue());
            }
        }
        return new Source(
                source.workload(),
                source.instance(),
                source.host(),
                source.scope(),
                source.pid(),
                source.facts(),
                kept);
    }

    static long size(Map<String, String> labels) {
        long chars = 0;
        for (Map.Entry<String, String> label : labels.entrySet()) {
            chars += size(label);
        }
        return chars;
    }

    private static int size(Map.Entry<String, String> label) {
        return label.getKey().length() + label.getValue().length();
    }

    /**
     * In an all-to-all every rank lists every other, so a job's heartbeats grow with the square of its size. A rank that
     * falls behind does so towards all its peers, so the nearest are enough to find it. Nearness is mutual: both ends of
     * a pair keep their counts, or neither does.
     */
    static Heartbeat peers(Heartbeat heartbeat) {
        if (heartbeat.active().stream().noneMatch(Trimming::listsTooMany)) {
            return heartbeat;
        }
        List<Heartbeat.Active> trimmed = heartbeat.active().stream()
                .map(active -> listsTooMany(active) ? nearestOnly(active) : active)
                .toList();
        return new Heartbeat(heartbeat.ts(), trimmed, heartbeat.closed(), heartbeat.reportsCloses());
    }

    private static boolean listsTooMany(Heartbeat.Active active) {
        return Math.max(active.sentBytes().size(), active.receivedBytes().size()) > Limits.PEERS_PER_COMMUNICATOR;
    }

    private static Heartbeat.Active nearestOnly(Heartbeat.Active active) {
        return new Heartbeat.Active(
                active.comm(),
                active.rank(),
                active.enqueued(),
                active.netBytes(),
                nearest(active.sentBytes(), active.rank()),
                nearest(active.receivedBytes(), active.rank()),
                active.lastSizes());
    }

    private static Map<Integer, Long> nearest(Map<Integer, Long> bytesByPeer, int rank) {
        Map<Integer, Long> kept = new LinkedHashMap<>();
        bytesByPeer.forEach((peer, bytes) -> kept.merge(
                Math.abs(peer - rank) <= Limits.PEERS_PER_COMMUNICATOR / 2 ? peer : OTHER_PEERS, bytes, Long::sum));
        return kept;
    }
}
