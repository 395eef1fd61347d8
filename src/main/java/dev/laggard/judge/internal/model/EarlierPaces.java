package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.stats.Quantiles;
import java.util.ArrayList;
import java.util.List;

/** A job's healthy pace in each minute of the hours before its latest laps. */
final class EarlierPaces {
    private static final long BLOCK = 60 * SECOND;
    private static final int MAX_BLOCKS = 120;
    /** Evaluations take well under three quarters of a job's time. */
    private static final double UPPER_QUARTILE = 0.75;

    private final List<Float> paces = new ArrayList<>();
    private long micros;
    private long calls;

    void add(PaceHistory.TimedLap lap) {
        micros += lap.micros();
        calls += lap.calls();
        if (micros >= BLOCK) {
            if (paces.size() >= MAX_BLOCKS) {
                paces.remove(0);
            }
            paces.add((float) micros / calls);
            micros = 0;
            calls = 0;
        }
    }

    /** In microseconds a call, or 0 if none is known. */
    double training() {
        return paces.isEmpty()
                ? 0
                : Quantiles.sampled(paces, Float::doubleValue).quantile(UPPER_QUARTILE);
    }
}
