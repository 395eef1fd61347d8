package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.Absence;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.StallTimeouts;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Confidence;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * Who has left a job, and whether that is a crash, a job that was stopped, or lost telemetry.
 *
 * <p>Each departed process left between its last proof of life and the first proof of its absence. The first wave is
 * those that may have left before any other. It is a crash only if it is a minority and all the rest were heard from
 * after it. A departure that the job outlives is no fault at all.
 */
final class Departures {
    /** With fewer surviving nodes, a kill of the whole job reaches one node first too often by chance. */
    private static final int MIN_SURVIVING_NODES = 4;

    private final TrainingJob job;
    private final Tick tick;
    private final Absence absence;
    private final List<TrainingProcess> firstWave = new ArrayList<>();
    private final List<TrainingProcess> survivors = new ArrayList<>();
    private long firstGoneBy = Long.MAX_VALUE;
    private long waveGoneBy;

    Departures(TrainingJob job, Tick tick) {
        this.job = job;
        this.tick = tick;
        this.absence = new Absence(job, tick);
        List<TrainingProcess> departed = job.hasAbsentees() ? job.processes(this::mayHaveStoppedTheJob) : List.of();
        if (departed.isEmpty()) {
            return;
        }
        departed.forEach(process -> firstGoneBy = Math.min(firstGoneBy, absence.goneBy(process)));
        for (TrainingProcess process : job.processes()) {
            boolean mayBeFirst = Absence.lastSign(process) < firstGoneBy || absence.goneBy(process) == firstGoneBy;
            if (mayBeFirst && mayHaveStoppedTheJob(process)) {
                firstWave.add(process);
                waveGoneBy = Math.max(waveGoneBy, absence.goneBy(process));
            } else if (process.liveness() != Liveness.NO_LIVENESS_SOURCE && !absence.isOutlived(process)) {
                survivors.add(process);
            }
        }
    }

    private boolean mayHaveStoppedTheJob(TrainingProcess process) {
        if (process.liveness() == Liveness.EXITED) {
            return !absence.isOutlived(process) && !wasIdle(process);
        }
        // Silence that began well after the job stopped did not stop it.
        return process.liveness().isUnheard()
                && !absence.isOutlived(process)
                && Absence.lastSign(process) <= job.progress().last() + absence.runOn() + absence.interval(process);
    }

    /** True if it had been idle for half a stall timeout while the job went on. Its exit is then a scale-down. */
    private boolean wasIdle(TrainingProcess process) {
        long seenIdleUntil =
                Math.min(process.heartbeats().arrivedAt(), job.progress().lowerBound());
        return process.heartbeats().isKnown()
                && seenIdleUntil - process.changedAt()
                        > StallTimeouts.of(job, tick).stall() / 2;
    }

    /** Empty unless a departure may be why the job stopped. */
    List<TrainingProcess> firstWave() {
        return firstWave;
    }

    /** Those that were still there when the first wave had gone. They may have left since. */
    List<TrainingProcess> survivors() {
        return survivors;
    }

    /** How long the job had stood still when the first wave was last seen. */
    long stillBefore() {
        return firstWave.stream().mapToLong(Absence::lastSign).min().orElse(0)
                - job.progress().last();
    }

    /** When the first wave stopped the job, as far as known. */
    long stoppedAt() {
        long lastSign = firstWave.stream().mapToLong(Absence::lastSign).max().orElse(0);
        return Math.min(tick.now(), Math.max(lastSign, Math.min(job.progress().lowerBound(), firstGoneBy)));
    }

    /** How sure it is that the first wave crashed; null if that cannot be said, or not yet. */
    @Nullable
    Confidence crashConfidence() {
        if (firstWave.isEmpty() || survivors.isEmpty() || !jobHasStopped()) {
            return null;
        }
        boolean minority = firstWave.size() <= survivors.size();
        boolean allHeardSince =
                survivors.stream().allMatch(process -> heardAt(process) > waveGoneBy + Absence.REORDERING);
        if (minority && (allHeardSince || survivorsLeftTogether())) {
            boolean seenToExit = firstWave.stream().allMatch(process -> process.liveness() == Liveness.EXITED);
            return allHeardSince && seenToExit ? Confidence.HIGH : Confidence.MEDIUM;
        }
        long tornDownBy = firstGoneBy + tick.thresholds().teardown;
        boolean someLinger = survivors.stream()
                .anyMatch(process -> process.liveness() == Liveness.ALIVE && heardAt(process) > tornDownBy);
        return someLinger ? Confidence.LOW : null;
    }

    /** Only a heartbeat shows that a process is better off than one whose heartbeats stopped. */
    private long heardAt(TrainingProcess survivor) {
        return firstWave.get(0).liveness() == Liveness.NO_HEARTBEAT
                ? survivor.heartbeats().sentAt()
                : survivor.lastAlive();
    }

    /** An exit is fatal to its communicators. Silence may be the agent's, so the job must be seen to have stopped. */
    private boolean jobHasStopped() {
        if (firstWave.stream().anyMatch(process -> process.liveness() == Liveness.EXITED)) {
            return true;
        }
        long nextHeartbeatsDue = 3 * job.heartbeatInterval() / 2 + Absence.REORDERING;
        return tick.silenceSince(job.progress().last())
                >= Math.max(nextHeartbeatsDue, StallTimeouts.of(job, tick).afterSilence());
    }

    /** A launcher that kills the survivors of a crash does so at one moment. */
    private boolean survivorsLeftTogether() {
        if (!survivors.stream().allMatch(process -> process.liveness().hasVanished())) {
            return false;
        }
        LongSummaryStatistics alive =
                survivors.stream().mapToLong(TrainingProcess::lastAlive).summaryStatistics();
        long goneBy = survivors.stream().mapToLong(absence::goneBy).min().orElseThrow();
        return TrainingJob.countNodes(firstWave) == 1
                && TrainingJob.countNodes(survivors) >= MIN_SURVIVING_NODES
                && alive.getMin() >= waveGoneBy
                && alive.getMax() <= goneBy
                && goneBy > waveGoneBy + Absence.REORDERING;
    }
}
