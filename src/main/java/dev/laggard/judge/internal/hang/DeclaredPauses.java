package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.Absence;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;

/** Pauses that a job announced with a PAUSE line. */
final class DeclaredPauses {
    private DeclaredPauses() {}

    /** A pause counts for a heartbeat beyond its end, since progress cannot show sooner. */
    static boolean cover(TrainingJob job, Tick tick) {
        long grace =
                Math.min(tick.thresholds().stallTimeout, job.heartbeatIntervalOrAssumed(tick)) + Absence.REORDERING;
        return job.processes().stream()
                .anyMatch(process -> process.node().isPaused(process.source().scope(), tick.now() - grace));
    }
}
