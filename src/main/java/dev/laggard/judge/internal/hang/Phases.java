package dev.laggard.judge.internal.hang;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Absence;
import dev.laggard.judge.internal.model.HangState;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;

/** Tells from its processes' liveness whether a job runs, is finishing, has finished or is gone. */
final class Phases {
    /** After an exit, its last records and the scheduler's word take this long: the agent holds a pulse for 2 s. */
    static final long SETTLE = 3 * SECOND;

    private Phases() {}

    static HangState.Phase of(TrainingJob job, Tick tick) {
        int closed = job.count(Liveness.CLOSED);
        int left = closed + job.count(Liveness.EXITED) + job.count(Liveness.UNREACHABLE);
        boolean mostClosed = 2 * closed >= job.size();
        boolean noneRemains = left + job.count(Liveness.NO_LIVENESS_SOURCE) == job.size();
        if (left > 0 && noneRemains && 2 * left >= job.size() && (job.hasEnded() || hasSettled(job, tick))) {
            boolean clean = (mostClosed || leftWithTheClosed(job, tick)) && !Endings.isAbort(job);
            return clean ? HangState.Phase.FINISHED : HangState.Phase.GONE;
        }
        return mostClosed ? HangState.Phase.FINISHING : HangState.Phase.RUNNING;
    }

    private static boolean hasSettled(TrainingJob job, Tick tick) {
        Absence absence = new Absence(job, tick);
        return tick.isLast()
                || job.processes().stream()
                        .allMatch(process -> tick.now() - process.lastOperations() >= SETTLE
                                && (process.lastAlive() == 0 || tick.now() - absence.goneBy(process) >= SETTLE));
    }

    /** Some processes of a job that ends well skip closing, but they do not linger. */
    private static boolean leftWithTheClosed(TrainingJob job, Tick tick) {
        long lastClose = job.processes().stream()
                .filter(process -> process.liveness() == Liveness.CLOSED)
                .mapToLong(TrainingProcess::lastAlive)
                .max()
                .orElse(0);
        return job.processes().stream()
                .allMatch(process -> process.lastAlive() <= lastClose + tick.thresholds().minSilence);
    }
}
