package dev.laggard.judge.internal.model;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The stalls of a workload that ended by themselves, such as checkpoints, and how long each took.
 *
 * <p>A stall's signature is a few keys with spaces between them, one for each operation that was waited in. Two stalls
 * are the same pause if they share a key, since a call that is recorded only in some steps adds one.
 */
public final class KnownPauses {
    /** A program has a few kinds of pause; past this many keys, the one seen longest ago is forgotten. */
    private static final int MAX_KEYS = 128;

    private final Map<String, Long> longestBySignature = new LinkedHashMap<>();

    public void remember(String signature, long micros) {
        for (String key : signature.split(" ", -1)) {
            Long earlier = longestBySignature.remove(key);
            longestBySignature.put(key, earlier == null ? micros : Math.max(earlier, micros));
            if (longestBySignature.size() > MAX_KEYS) {
                longestBySignature.remove(longestBySignature.keySet().iterator().next());
            }
        }
    }

    /** How long such a stall may last before it is reported; 0 if it is new. */
    public long toleratedMicros(String signature, Thresholds thresholds) {
        long longest = 0;
        for (String key : signature.split(" ", -1)) {
            longest = Math.max(longest, longestBySignature.getOrDefault(key, 0L));
        }
        return Math.min(thresholds.maxPause, (long) (thresholds.pauseMargin * longest));
    }

    public boolean isEmpty() {
        return longestBySignature.isEmpty();
    }
}
