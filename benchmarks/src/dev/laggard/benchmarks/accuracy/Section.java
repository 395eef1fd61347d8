package dev.laggard.benchmarks.accuracy;

import java.util.Locale;

/** The parts of the scorecard, each with jobs of its own. */
enum Section {
    /** One or more machines slow the job down. */
    SLOWDOWNS(600),
    /** The job slows down, and no machine is at fault. */
    JOB_WIDE(80),
    /** The job stops short. */
    HANGS(400),
    /** Stalls with 1 s heartbeats and a stall timeout of 10 s. */
    FAST_STALLS(60),
    /** One GPU that is 1% to 10% slow. */
    SENSITIVITY(64),
    /** The first minutes at real rates of calls: half are healthy, and half slow from the first step. */
    STARTS(800),
    /** Thirty job-days with no fault and much that looks like one. */
    HEALTHY(195);

    final int jobs;

    Section(int jobs) {
        this.jobs = jobs;
    }

    boolean hangs() {
        return this == HANGS || this == FAST_STALLS;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
