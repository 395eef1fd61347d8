package dev.laggard.track;

import java.util.Map;
import java.util.TreeMap;

/** The byte ranges of one file that have arrived. */
final class SeenBytes {
    private static final int MAX_RANGES = 256;

    private final TreeMap<Long, Long> endByStart = new TreeMap<>();
    long lastHeard;

    /** Adds the range and says whether any of it is new. */
    boolean add(long start, long end) {
        Map.Entry<Long, Long> before = endByStart.floorEntry(start);
        if (before != null && before.getValue() >= end) {
            return false;
        }
        long from = before != null && before.getValue() >= start ? before.getKey() : start;
        long to = end;
        for (Map.Entry<Long, Long> after = endByStart.higherEntry(from);
                after != null && after.getKey() <= to;
                after = endByStart.higherEntry(from)) {
            to = Math.max(to, after.getValue());
            endByStart.remove(after.getKey());
        }
        endByStart.put(from, to);
        if (endByStart.size() > MAX_RANGES) {
            endByStart.pollFirstEntry();
        }
        return true;
    }
}
