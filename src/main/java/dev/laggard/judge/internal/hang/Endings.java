package dev.laggard.judge.internal.hang;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Absence;
import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.track.CommunicatorActivity;
import java.util.List;

/**
 * What a process left behind when it closed. NCCL reports an abort and a clean end alike, but the last close flushes the
 * latency file, so its records say exactly how far the process had got.
 */
final class Endings {
    /** With steps half as long as CoMMA's limit for a call, a CPU that runs ahead makes healthy calls outlast it. */
    private static final long LONG_STEP = 5 * SECOND;

    private Endings() {}

    /** Whether a call of its own was stuck or cut off. */
    static boolean leftUnfinished(TrainingProcess process) {
        return process.memberships().stream()
                .anyMatch(member -> member.lastCall() == CommunicatorActivity.LastCall.UNFINISHED);
    }

    /** Whether a peer has enqueued a collective that the process never will. */
    static boolean leftOthersWaiting(TrainingProcess process) {
        return process.hasRecordedAll() && process.memberships().stream().anyMatch(CommunicatorRank::isBehindFrontier);
    }

    /** Whether its records would show every call in which a peer could be waiting for it. */
    static boolean showsAllWaits(TrainingProcess process) {
        return process.hasRecordedAll() && !process.makesSends();
    }

    /** Whether the processes that closed did so with work undone. */
    static boolean isAbort(TrainingJob job) {
        long firstClose = job.processes(process -> process.liveness() == Liveness.CLOSED).stream()
                .mapToLong(Absence::lastSign)
                .min()
                .orElse(0);
        boolean movesData = job.communicators().stream().anyMatch(Communicator::carriesData);
        return job.communicators().stream()
                // A monitoring thread goes on with its small calls while the job leaves, so its last never ends.
                .filter(communicator -> communicator.carriesData()
                        || !movesData
                        || firstClose == 0
                        || communicator.progress().last() < firstClose - Absence.REORDERING)
                .anyMatch(communicator -> endsUnfinished(communicator, job) || wasLeftBehind(communicator));
    }

    private static boolean wasLeftBehind(Communicator communicator) {
        return communicator.members().stream()
                .anyMatch(member -> member.process().liveness() == Liveness.CLOSED
                        && member.isBehindFrontier()
                        && member.process().hasRecordedAll());
    }

    /** Where steps are long CoMMA gives up on calls that finish too, so a last one must have been cut off, or have stalled. */
    private static boolean reclaimsShowAnAbort(TrainingProcess process, TrainingJob job) {
        boolean quickSteps = job.stepMicros() != 0 && job.stepMicros() < LONG_STEP;
        return quickSteps || !process.endsWithUsualReclaims() || job.hangs().stalledSince() != 0;
    }

    /** One rank's timed record shows that a collective finished for all, however long the others had to wait. */
    private static boolean endsUnfinished(Communicator communicator, TrainingJob job) {
        List<CommunicatorRank> closed = communicator.members().stream()
                .filter(member -> member.process().liveness() == Liveness.CLOSED)
                // Where CoMMA gives up on most calls, it does so on a last one that finished too.
                .filter(member -> !Coverage.isUntimed(member))
                .toList();
        boolean unfinished = closed.stream()
                .anyMatch(member -> member.lastCall() == CommunicatorActivity.LastCall.UNFINISHED
                        && reclaimsShowAnAbort(member.process(), job));
        boolean sends = communicator.members().stream()
                .anyMatch(member -> !member.sendPeers().isEmpty());
        return unfinished
                && (sends
                        || closed.stream()
                                .noneMatch(member -> member.lastCall() == CommunicatorActivity.LastCall.FINISHED));
    }
}
