package dev.laggard.benchmarks.accuracy;

import java.util.Locale;

/** CoMMA's settings in a job. */
enum Profile {
    /** What Laggard ships. The targets are for these. */
    FULL,
    DEFAULT;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
