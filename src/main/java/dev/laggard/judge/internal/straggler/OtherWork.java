package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.TrainingJob;

/** Tells when a job has turned from training to an evaluation, which can keep the calls that time the laps but stops reducing gradients. */
final class OtherWork {
    /** Two events are at one moment if within this, or two steps. A heartbeat is this far from the next. */
    private static final long NEAR = 10 * SECOND;

    private OtherWork() {}

    static boolean beganAt(long time, TrainingJob job) {
        return stoppedACallBetween(time - near(job), time + near(job), job);
    }

    /** Whether it goes on now, and began at about that time or later. */
    static boolean hasBegunSince(long time, TrainingJob job) {
        long lap = job.stragglers().pace().longestLateLap();
        return stoppedACallBetween(
                time - near(job), job.progress().last() - near(job) - 2 * Math.max(lap, job.heartbeatInterval()), job);
    }

    private static long near(TrainingJob job) {
        return Math.max(NEAR, 2 * job.stepMicros());
    }

    private static boolean stoppedACallBetween(long from, long until, TrainingJob job) {
        return job.communicators().stream()
                .filter(communicator -> !communicator.isClosed() && communicator.carriesData())
                .anyMatch(communicator -> communicator.lastMadeAnyBetween(from, until));
    }
}
