package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.TrainingJob;
import java.util.stream.Stream;

/**
 * Tells when a job turns from training to an evaluation, or back. An evaluation can keep the calls that time the laps, but
 * it stops reducing gradients.
 */
final class OtherWork {
    /** Two events are at one moment if within this, or two steps. A heartbeat is this far from the next. */
    private static final long NEAR = 10 * SECOND;

    private OtherWork() {}

    static void review(TrainingJob job, long now) {
        idle(job).forEach(communicator -> communicator.noteIdle(now));
    }

    /** A return to training shows only once its calls are heard of, so any later one counts. */
    static boolean beganOrEndedAt(long time, TrainingJob job) {
        return stoppedACallBetween(time - near(job), time + near(job), job)
                || job.communicators().stream().anyMatch(communicator -> communicator.resumedAt() >= time - quiet(job));
    }

    /** Whether the job has changed its work at about that time or later, or come back from other work since {@code pastFrom}. */
    static boolean hasChanged(long pastFrom, long time, TrainingJob job) {
        long from = time - near(job);
        return stoppedACallBetween(from, job.progress().last() - quiet(job), job)
                || idle(job).anyMatch(communicator -> communicator.largeCallAt() >= from)
                || job.communicators().stream().anyMatch(communicator -> communicator.resumedAt() >= pastFrom);
    }

    /** Heartbeats miss these where the loss is reduced in the same communicator as the gradients. */
    private static Stream<Communicator> idle(TrainingJob job) {
        long latest = job.communicators().stream()
                .mapToLong(Communicator::largeCallAt)
                .max()
                .orElse(0);
        long since = latest - quiet(job);
        return job.communicators().stream()
                .filter(communicator -> communicator.largeCallAt() != 0
                        && communicator.largeCallAt() < since
                        && !communicator.isClosed());
    }

    private static long near(TrainingJob job) {
        return Math.max(NEAR, 2 * job.stepMicros());
    }

    /** A call that is made in every step is heard of within this. */
    private static long quiet(TrainingJob job) {
        return near(job) + 2 * Math.max(job.stragglers().pace().longestLateLap(), job.heartbeatInterval());
    }

    private static boolean stoppedACallBetween(long from, long until, TrainingJob job) {
        return job.communicators().stream()
                .filter(communicator -> !communicator.isClosed() && communicator.carriesData())
                .anyMatch(communicator -> communicator.lastMadeAnyBetween(from, until));
    }
}
