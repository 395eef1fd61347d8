package dev.laggard.job;

import java.util.HashMap;
import java.util.Map;

/**
 * Bounds the heap that one subtask's trackers take. Past it the largest workloads get no new nodes or processes, and all
 * that is already watched goes on. After a restore the trackers are weighed again as they come up.
 */
final class StateBudget {
    private final Map<String, Weight> byNode = new HashMap<>();
    private final HeldBytes byWorkload = new HeldBytes();
    private final long maxBytes;

    private record Weight(String workload, long bytes) {}

    StateBudget(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    boolean mayGrow(String workload) {
        return !byWorkload.isToBlame(workload, maxBytes);
    }

    void set(String node, String workload, long bytes) {
        release(node);
        byNode.put(node, new Weight(workload, bytes));
        byWorkload.add(workload, bytes);
    }

    void release(String node) {
        Weight weight = byNode.remove(node);
        if (weight != null) {
            byWorkload.remove(weight.workload(), weight.bytes());
        }
    }
}
