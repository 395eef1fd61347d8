package dev.laggard.judge.internal.model;

import java.util.LinkedHashMap;
import java.util.Map;

/** The stalls of a workload that ended by themselves, such as checkpoints, and how long each took. */
public final class KnownPauses {
    /** A program has a few kinds of pause; past this many, the one seen longest ago is forgotten. */
    private static final int MAX_PAUSES = 32;

    private final Map<String, Long> longestBySignature = new LinkedHashMap<>();

    public void remember(String signature, long micros) {
        Long earlier = longestBySignature.remove(signature);
        longestBySignature.put(signature, earlier == null ? micros : Math.max(earlier, micros));
        if (longestBySignature.size() > MAX_PAUSES) {
            longestBySignature.remove(longestBySignature.keySet().iterator().next());
        }
    }

    /** How long such a stall may last before it is reported; 0 if it is new. */
    public long toleratedMicros(String signature, Thresholds thresholds) {
        return Math.min(thresholds.maxPause, (long) (thresholds.pauseMargin * longest(signature)));
    }

    public long longest(String signature) {
        return longestBySignature.getOrDefault(signature, 0L);
    }

    public boolean isEmpty() {
        return longestBySignature.isEmpty();
    }
}
