package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.HangState;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;

/** Tells from its processes' liveness whether a job runs, is finishing, has finished or is gone. */
final class Phases {
    private Phases() {}

    static HangState.Phase of(TrainingJob job, Tick tick) {
        int closed = job.count(Liveness.CLOSED);
        int left = closed + job.count(Liveness.EXITED) + job.count(Liveness.UNREACHABLE);
        boolean mostClosed = 2 * closed >= job.size();
        boolean noneRemains = left + job.count(Liveness.NO_LIVENESS_SOURCE) == job.size();
        if (left > 0 && noneRemains && 2 * left >= job.size()) {
            return mostClosed || leftWithTheClosed(job, tick) ? HangState.Phase.FINISHED : HangState.Phase.GONE;
        }
        return mostClosed ? HangState.Phase.FINISHING : HangState.Phase.RUNNING;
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
