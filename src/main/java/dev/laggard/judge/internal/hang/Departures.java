package dev.laggard.judge.internal.hang;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Absence;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.Progress;
import dev.laggard.judge.internal.model.StallTimeouts;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.telemetry.JobState;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Who left a job first, whether they closed their communicators or not.
 *
 * <p>Each departed process left between its last proof of life and the first proof of its absence. The first wave is
 * those that may have left before any other. A departure that the job outlives is no fault at all, and is in no wave.
 */
final class Departures {
    /** The agent looks for exits four times a second, and then sends a pulse at once. This allows two looks. */
    private static final long PROMPT_PULSE_DELAY = SECOND / 2;

    /** How far two nodes' times can be off each other, once each is corrected by its quickest message. */
    private static final long CLOCK_ERROR = SECOND / 5;

    /** The least lead by which one process is seen to have left before those of other nodes. */
    static final long MIN_LEAD = PROMPT_PULSE_DELAY + CLOCK_ERROR;

    private final TrainingJob job;
    private final Tick tick;
    private final Absence absence;
    private List<TrainingProcess> firstWave = List.of();
    private List<TrainingProcess> survivors = List.of();
    private boolean promptPulses;
    private long waveGoneBy;

    Departures(TrainingJob job, Tick tick) {
        this.job = job;
        this.tick = tick;
        this.absence = new Absence(job, tick);
        List<TrainingProcess> departed = job.hasAbsentees() ? job.processes(this::mayHaveStoppedTheJob) : List.of();
        if (departed.isEmpty()) {
            return;
        }
        promptPulses = departed.stream().anyMatch(TrainingProcess::wasDroppedOffSchedule);
        TrainingProcess first = Collections.min(departed, Comparator.comparingLong(absence::goneBy));
        firstWave = withoutFollowers(
                departed.stream().filter(process -> mayPrecede(process, first)).toList(), first);
        waveGoneBy = firstWave.stream().mapToLong(absence::goneBy).max().orElseThrow();
        Set<TrainingProcess> wave = new HashSet<>(firstWave);
        survivors = job.processes(process -> !wave.contains(process)
                && process.liveness() != Liveness.NO_LIVENESS_SOURCE
                && !absence.isOutlived(process));
    }

    private boolean mayHaveStoppedTheJob(TrainingProcess process) {
        if (process.liveness() == Liveness.EXITED || process.liveness() == Liveness.CLOSED) {
            return process.lastAlive() != 0 && !absence.isOutlived(process) && !wasIdle(process);
        }
        // Silence that began well after the job stopped did not stop it.
        return process.liveness().isUnheard()
                && !absence.isOutlived(process)
                && Absence.lastSign(process)
                        <= absence.progressAround(process).last() + absence.runOn() + absence.interval(process);
    }

    /** True if it had been idle for half a stall timeout while the job went on. Its exit is then a scale-down. */
    private boolean wasIdle(TrainingProcess process) {
        long seenIdleUntil = Math.min(
                process.heartbeats().arrivedAt(),
                absence.progressAround(process).lowerBound());
        return process.heartbeats().isKnown()
                && seenIdleUntil - Math.max(process.changedAt(), process.firstHeard())
                        > StallTimeouts.of(job, tick).stall() / 2;
    }

    private boolean mayPrecede(TrainingProcess process, TrainingProcess first) {
        long firstGoneBy = absence.goneBy(first);
        return absence.goneBy(process) == firstGoneBy
                || thereUntil(process) < firstGoneBy + (process.node() == first.node() ? 0 : CLOCK_ERROR);
    }

    /** Where times cannot order the departures, how they left can: those that follow a failure leave alike. */
    private List<TrainingProcess> withoutFollowers(List<TrainingProcess> wave, TrainingProcess first) {
        if (wave.stream().anyMatch(process -> process.liveness().isUnheard())) {
            return wave;
        }
        Map<Boolean, List<TrainingProcess>> byClose =
                wave.stream().collect(Collectors.partitioningBy(process -> process.liveness() == Liveness.CLOSED));
        List<TrainingProcess> closed = byClose.getOrDefault(true, List.of());
        List<TrainingProcess> exited = byClose.getOrDefault(false, List.of());
        if (!closed.isEmpty() && (exited.isEmpty() || closed.size() <= exited.size())) {
            return narrow(closed, process -> !Endings.leftUnfinished(process));
        }
        // A launcher kills all the processes of a node at once.
        return narrow(
                exited,
                process ->
                        absence.goneBy(process) <= absence.goneBy(first) + CLOCK_ERROR && outlivedOnItsNode(process));
    }

    private static List<TrainingProcess> narrow(List<TrainingProcess> wave, Predicate<TrainingProcess> standsOut) {
        List<TrainingProcess> few = wave.stream().filter(standsOut).toList();
        return few.size() == 1 ? few : wave;
    }

    private boolean outlivedOnItsNode(TrainingProcess process) {
        return process.node().processes().stream()
                .anyMatch(sibling -> sibling.isInJobWith(process)
                        && sibling.droppedAt() != process.droppedAt()
                        && sibling.lastAlive() >= process.droppedAt());
    }

    /** The process was there until this time at least. */
    long thereUntil(TrainingProcess process) {
        long lastSign = Absence.lastSign(process);
        return promptPulses && process.liveness() == Liveness.EXITED
                ? Math.max(lastSign, process.droppedAt() - PROMPT_PULSE_DELAY)
                : lastSign;
    }

    /** Empty unless a departure may be why the job stopped. */
    List<TrainingProcess> firstWave() {
        return firstWave;
    }

    /** Those that were still there when the first wave had gone. They may have left since. */
    List<TrainingProcess> survivors() {
        return survivors;
    }

    long waveGoneBy() {
        return waveGoneBy;
    }

    boolean waveIs(Liveness liveness) {
        return firstWave.stream().allMatch(process -> process.liveness() == liveness);
    }

    /** The progress of those that the first wave worked with. */
    Progress progress() {
        return absence.progressAround(firstWave.get(0));
    }

    /** When the first wave was last seen whole. */
    long lastSeen() {
        return firstWave.stream().mapToLong(Absence::lastSign).min().orElse(0);
    }

    /** When the first wave stopped the job, as far as known. */
    long stoppedAt() {
        long lastSign = firstWave.stream().mapToLong(this::thereUntil).max().orElse(0);
        return Math.min(tick.now(), Math.max(lastSign, Math.min(progress().lowerBound(), waveGoneBy)));
    }

    /** Whether the scheduler made the first wave leave. */
    boolean wereIntended() {
        JobState.State end = job.schedulerEnd();
        return firstWave.stream()
                .map(TrainingProcess::schedulerWord)
                .allMatch(word -> end == JobState.State.COMPLETED
                        || word.state() == JobState.State.TERMINATED
                        || (end != null
                                && end.isIntended()
                                && end != JobState.State.TERMINATED
                                && !word.leftWhileRunning()));
    }
}
