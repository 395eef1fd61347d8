package dev.laggard.job;

import java.util.HashSet;
import java.util.Set;

/**
 * Bounds the keys that one subtask keeps state for. A key that has state is always admitted, so a flood of new names
 * harms nothing that was already running. After a restore the keys are counted again as they come up.
 */
final class KeyLimiter {
    private final Set<String> admitted = new HashSet<>();
    private final int limit;

    KeyLimiter(int limit) {
        this.limit = limit;
    }

    boolean admit(String key, boolean hasState) {
        if (hasState || admitted.size() < limit) {
            admitted.add(key);
            return true;
        }
        return admitted.contains(key);
    }

    void release(String key) {
        admitted.remove(key);
    }

    int count() {
        return admitted.size();
    }
}
