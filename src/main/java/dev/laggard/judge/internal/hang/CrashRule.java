package dev.laggard.judge.internal.hang;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.explain.SettingsAdvice;
import dev.laggard.judge.internal.model.Absence;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.Progress;
import dev.laggard.judge.internal.model.StallTimeouts;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.telemetry.JobState;
import dev.laggard.verdict.Confidence;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Some processes left first, closed or not, and the rest were left waiting for them. */
final class CrashRule implements HangRule {
    /** An error that all ranks meet, such as a watchdog's timeout, ends them within this long of each other. */
    private static final long SHARED_ERROR_SPREAD = 15 * SECOND;

    /** CoMMA's limit for a call. One that was pending for longer was stuck, and not cut off in mid-step. */
    private static final long STUCK_CALL = 10 * SECOND;

    @Override
    public Outcome evaluate(Situation situation) {
        Departures departures = situation.departures();
        if (departures.firstWave().isEmpty() || departures.survivors().isEmpty()) {
            return Outcome.NOT_APPLICABLE;
        }
        return new Inquiry(situation, situation.job(), departures, situation.tick()).outcome();
    }

    private record Inquiry(Situation situation, TrainingJob job, Departures departures, Tick tick) {
        Outcome outcome() {
            boolean closed = departures.waveIs(Liveness.CLOSED);
            if (!jobHasStopped() || (!tick.isLast() && tick.now() - departures.waveGoneBy() < Phases.SETTLE)) {
                return Outcome.NO_VERDICT;
            }
            if (departures.wereIntended()) {
                return someLinger() ? crash(Confidence.MEDIUM) : Outcome.NO_VERDICT;
            }
            if (leftAStandstill()) {
                Stall stall = Stall.diagnose(job, Standstill.during(job, tick), tick);
                if (!stall.blamesAnyOf(departures.firstWave()) && !isKnownPause(stall)) {
                    return afterWaiting(stall);
                }
            }
            Confidence confidence = closed ? ofClose() : ofDisappearance();
            if (confidence != null) {
                return crash(confidence);
            }
            // Until the rest are heard, a disappearance may yet turn out to be why the job stopped.
            return closed || job.hasEnded() ? Outcome.NOT_APPLICABLE : Outcome.NO_VERDICT;
        }

        private Outcome crash(Confidence confidence) {
            return Outcome.hung(HangText.crash(departures, confidence, tick.now()));
        }

        /** An exit is fatal to its communicators. Silence may be the agent's, so the job must be seen to have stopped. */
        private boolean jobHasStopped() {
            if (departures.firstWave().stream().anyMatch(Inquiry::isSeenToLeaveItsRank)) {
                return true;
            }
            Progress progress = departures.progress();
            long nextHeartbeatsDue = 3 * job.heartbeatInterval() / 2 + Absence.REORDERING;
            long timeout = departures.waveIs(Liveness.EXITED)
                    ? 3 * job.heartbeatIntervalOrAssumed(tick) / 2
                    : Math.max(StallTimeouts.of(job, progress, tick).afterSilence(), longestLull());
            return job.hasEnded() || tick.silenceSince(progress.last()) >= Math.max(nextHeartbeatsDue, timeout);
        }

        /** In a long step the nodes take turns to show progress, so one that falls silent leaves gaps as long as a lap. */
        private long longestLull() {
            return 2 * job.stragglers().pace().recurringLongLap();
        }

        private static boolean isSeenToLeaveItsRank(TrainingProcess process) {
            return !process.liveness().isUnheard() && process.rank() >= 0;
        }

        /** Whether the job had stood still for long when they left, so that a timeout may have ended them. */
        private boolean leftAStandstill() {
            Progress progress = departures.progress();
            long steps = 2 * job.stepMicros();
            return wereStuck()
                    ? departures.lastSeen() - progress.lowerBound() >= Math.max(STUCK_CALL, steps)
                    : departures.lastSeen() - progress.last() >= Math.max(tick.thresholds().stallTimeout, steps);
        }

        private boolean wereStuck() {
            return departures.waveIs(Liveness.CLOSED)
                    && departures.firstWave().stream().allMatch(Endings::leftUnfinished);
        }

        private boolean isKnownPause(Stall stall) {
            long still = departures.lastSeen() - stall.since();
            return DeclaredPauses.cover(job, tick) || still < stall.toleratedMicros(situation.pauses(), tick);
        }

        /** Those who left were not the cause of the standstill, so they are its victims unless nobody was waiting. */
        private Outcome afterWaiting(Stall stall) {
            if (stall.isPlaced()) {
                return Outcome.stalled(StallText.verdict(stall), stall);
            }
            boolean alone = !departures.waveIs(Liveness.CLOSED) && isMinority() && outlivedBy(SHARED_ERROR_SPREAD);
            return alone ? crash(Confidence.MEDIUM) : Outcome.NOT_APPLICABLE;
        }

        private @Nullable Confidence ofDisappearance() {
            if (mayBeFirstOfACleanEnd()) {
                return null;
            }
            if (isMinority() && departures.survivors().stream().allMatch(this::isHeardSince)) {
                return departures.waveIs(Liveness.EXITED) ? Confidence.HIGH : Confidence.MEDIUM;
            }
            boolean restEndedCleanly = most(process -> process.liveness() == Liveness.CLOSED) && !Endings.isAbort(job);
            if (isMinority() && allAreAccountedFor() && leads() && !restEndedCleanly) {
                return Confidence.MEDIUM;
            }
            return someLinger() ? Confidence.LOW : null;
        }

        /**
         * NCCL Inspector shows no close, so a clean exit is a disappearance too. A process that dies in mid-step loses its
         * last dump, while those that are left waiting all write theirs, and so end level and ahead of it.
         */
        private boolean mayBeFirstOfACleanEnd() {
            if (!SettingsAdvice.profiler(job).isInspector() || outlivedBy(SHARED_ERROR_SPREAD)) {
                return false;
            }
            JobState.State end = job.schedulerEnd();
            boolean failed = end == JobState.State.FAILED
                    || end == JobState.State.OUT_OF_MEMORY
                    || end == JobState.State.NODE_FAIL;
            boolean diedInMidStep = departures.firstWave().stream().allMatch(Endings::leftOthersWaiting)
                    && departures.survivors().stream()
                            .flatMap(process -> process.memberships().stream())
                            .noneMatch(CommunicatorRank::isBehindFrontier);
            return !failed && !diedInMidStep;
        }

        /** Someone is the first to close in every abort and every clean end, so being first proves nothing. */
        private @Nullable Confidence ofClose() {
            List<TrainingProcess> wave = departures.firstWave();
            if (!isMinority() || !allAreAccountedFor()) {
                return null;
            }
            List<TrainingProcess> alsoClosed = departures.survivors().stream()
                    .filter(process -> process.liveness() == Liveness.CLOSED)
                    .toList();
            boolean awaited = wave.stream().allMatch(Endings::leftOthersWaiting);
            boolean unfinished = wave.stream().anyMatch(Endings::leftUnfinished);
            if (awaited && !unfinished && alsoClosed.stream().allMatch(Endings::leftUnfinished)) {
                return Confidence.HIGH;
            }
            if (alsoClosed.isEmpty() && most(process -> process.liveness().hasVanished()) && leads()) {
                return Confidence.MEDIUM;
            }
            if (awaited || unfinished || departures.survivors().stream().anyMatch(this::wasKilledWithTheWave)) {
                return outlivedBy(SHARED_ERROR_SPREAD) ? Confidence.MEDIUM : null;
            }
            return restAreOverdue(wave.size() + alsoClosed.size()) && outlivedBy(SHARED_ERROR_SPREAD)
                    ? Confidence.LOW
                    : null;
        }

        /** A launcher kills a node's other processes when one exits with an error. */
        private boolean wasKilledWithTheWave(TrainingProcess survivor) {
            return survivor.liveness() == Liveness.EXITED
                    && survivor.node() == departures.firstWave().get(0).node()
                    && survivor.droppedAt() <= departures.waveGoneBy() + SHARED_ERROR_SPREAD;
        }

        /** After level closes the rest may be saving the model, unless they are the majority or are stuck in sends. */
        private boolean restAreOverdue(int closed) {
            Progress progress = departures.progress();
            long still = tick.silenceSince(progress.last());
            if (most(process -> process.liveness() == Liveness.ALIVE
                    && process.memberships().stream().anyMatch(CommunicatorRank::hasSendInFlight))) {
                return still >= StallTimeouts.of(job, progress, tick).stall();
            }
            return 2 * closed < job.size() && still >= StallRule.timeout(job, progress, tick);
        }

        private boolean isMinority() {
            return departures.firstWave().size() <= departures.survivors().size();
        }

        /** A survivor that has been neither heard from nor seen to leave may have been lost before the wave. */
        private boolean allAreAccountedFor() {
            return departures.survivors().stream()
                    .allMatch(process -> process.liveness().hasLeft() || isHeardSince(process));
        }

        /**
         * Whether one node's wave was well ahead of the rest. When a whole job is killed, its nodes go in any order within
         * a second or two, but one process hardly ever goes alone.
         */
        private boolean leads() {
            List<TrainingProcess> wave = departures.firstWave();
            Absence absence = new Absence(job, tick);
            long goneBy = departures.waveGoneBy();
            if (wave.size() == 1) {
                return most(process -> absence.goneBy(process) > goneBy + Departures.MIN_LEAD);
            }
            return TrainingJob.countNodes(wave) == 1
                    && most(process -> departures.thereUntil(process) >= goneBy
                            && absence.goneBy(process) > goneBy + Absence.REORDERING);
        }

        private boolean outlivedBy(long time) {
            return most(process -> heardAt(process) > departures.waveGoneBy() + time);
        }

        private boolean someLinger() {
            long tornDownBy = departures.waveGoneBy() + tick.thresholds().teardown;
            return departures.survivors().stream()
                    .anyMatch(process -> process.liveness() == Liveness.ALIVE
                            && !process.schedulerWord().isEnd()
                            && heardAt(process) > tornDownBy);
        }

        private boolean isHeardSince(TrainingProcess survivor) {
            return heardAt(survivor) > departures.waveGoneBy() + Absence.REORDERING;
        }

        /** Only a heartbeat shows that a process is better off than one whose heartbeats stopped. */
        private long heardAt(TrainingProcess survivor) {
            if (departures.firstWave().get(0).liveness() == Liveness.NO_HEARTBEAT) {
                return survivor.heartbeats().sentAt();
            }
            return survivor.liveness() == Liveness.NO_HEARTBEAT
                    ? survivor.lastAlive()
                    : departures.thereUntil(survivor);
        }

        /** Whether it holds for at least half the survivors. */
        private boolean most(Predicate<TrainingProcess> holds) {
            return 2 * departures.survivors().stream().filter(holds).count()
                    >= departures.survivors().size();
        }
    }
}
