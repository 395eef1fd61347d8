package dev.laggard.job;

import java.util.HashMap;
import java.util.Map;

/** How much of the heap one subtask's waiting input takes, by key. What was restored from a checkpoint is not counted. */
final class HeldBytes {
    private final Map<String, Long> byKey = new HashMap<>();
    private long total;

    void add(String key, long bytes) {
        byKey.merge(key, bytes, Long::sum);
        total += bytes;
    }

    void remove(String key, long bytes) {
        long held = of(key);
        total -= Math.min(held, bytes);
        if (held > bytes) {
            byKey.put(key, held - bytes);
        } else {
            byKey.remove(key);
        }
    }

    long total() {
        return total;
    }

    long of(String key) {
        return byKey.getOrDefault(key, 0L);
    }

    /** Whether the total is over the limit, and this key holds no less than the average. */
    boolean isToBlame(String key, long limit) {
        return total > limit && of(key) >= total / byKey.size();
    }
}
