package dev.laggard.judge.internal.hang;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Progress;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.UsualWork;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The part of a job that stands still: all of it, or some communicators while other roles or threads go on.
 *
 * @param since when that part last moved
 * @param progress that of its usual work, whose gaps set the timeout
 */
record Standstill(long since, Progress progress, List<Communicator> communicators) {
    /** NCCL's watchdog would end a job with longer steps. */
    private static final long MAX_STEP = 600 * SECOND;

    static Standstill ofAll(TrainingJob job) {
        return new Standstill(job.progress().last(), job.progress(), job.communicators());
    }

    /** The standstill of a job that is known to have one. */
    static Standstill during(TrainingJob job, Tick tick) {
        long stoppedBy = tick.now() - tick.thresholds().stallTimeout / 2;
        Standstill part = job.progress().last() > stoppedBy ? ofPart(job, stoppedBy) : null;
        return part == null ? ofAll(job) : part;
    }

    /**
     * A communicator is stuck when its counters differ and stand still, and a process that it waits for does none of its
     * usual work. One that rests level is not, unless all do and only monitoring threads go on.
     *
     * @param stoppedBy what has moved since then is moving
     * @return null if none is stuck
     */
    static @Nullable Standstill ofPart(TrainingJob job, long stoppedBy) {
        List<Communicator> still = job.communicators().stream()
                .filter(communicator -> communicator.progress().last() <= stoppedBy)
                .toList();
        Standstill waiting = ofWaits(still, stoppedBy);
        return waiting != null ? waiting : besideMonitors(job, still, stoppedBy);
    }

    private static @Nullable Standstill besideMonitors(TrainingJob job, List<Communicator> still, long stoppedBy) {
        Progress work = job.dataProgress();
        long since = lastMoved(still, work);
        // A monitor's period can pass for the length of a step, so only the work's own gaps tell how long one is.
        long usualPause = Math.min(2 * work.longestGap(), MAX_STEP);
        if (work.isStarting() || job.progress().last() - since <= usualPause) {
            return null;
        }
        boolean onlyMonitors = job.communicators().stream()
                .allMatch(each -> each.progress().last() <= stoppedBy || UsualWork.isMonitor(each, since));
        return onlyMonitors ? new Standstill(since, work, still) : null;
    }

    private static long lastMoved(List<Communicator> communicators, Progress work) {
        return communicators.stream()
                .mapToLong(communicator -> communicator.progress().last())
                .reduce(work.last(), Math::max);
    }

    private static @Nullable Standstill ofWaits(List<Communicator> still, long stoppedBy) {
        List<Wait> waits = still.stream()
                .map(Wait::in)
                .filter(wait -> !wait.awaited().isEmpty())
                .collect(Collectors.toCollection(ArrayList::new));
        if (waits.isEmpty()) {
            return null;
        }
        Set<TrainingProcess> busy = removeWaitsForTheBusy(waits, stoppedBy);
        Progress work = waits.stream()
                .flatMap(wait -> wait.awaited().stream())
                .filter(process -> !busy.contains(process))
                .map(process -> UsualWork.of(process).progress())
                .filter(Objects::nonNull)
                .max(Comparator.comparingLong(Progress::last))
                .orElse(null);
        if (work == null) {
            return null;
        }
        List<Communicator> stuck = still.stream()
                .filter(communicator ->
                        communicator.members().stream().noneMatch(member -> busy.contains(member.process())))
                .collect(Collectors.toCollection(ArrayList::new));
        waits.stream()
                .map(Wait::communicator)
                .filter(each -> !stuck.contains(each))
                .forEach(stuck::add);
        return new Standstill(lastMoved(stuck, work), work, stuck);
    }

    /** Returns the processes that work, or wait for one that does, as trainers wait for a rollout. */
    private static Set<TrainingProcess> removeWaitsForTheBusy(List<Wait> waits, long stoppedBy) {
        Set<TrainingProcess> waiting =
                waits.stream().flatMap(wait -> wait.waiters().stream()).collect(Collectors.toSet());
        Map<Communicator, Boolean> hasWaiter = new HashMap<>();
        // A process that waits makes no calls, so a communicator in which one still does is another thread's.
        Predicate<Communicator> isAnotherThreads = communicator -> hasWaiter.computeIfAbsent(
                communicator,
                each -> each.size() == 1
                        || each.members().stream().anyMatch(member -> waiting.contains(member.process())));
        Set<TrainingProcess> busy = waits.stream()
                .flatMap(wait -> wait.awaited().stream())
                .filter(process -> works(process, stoppedBy, isAnotherThreads))
                .collect(Collectors.toCollection(HashSet::new));
        for (boolean changed = true; changed; ) {
            List<Wait> excused = waits.stream()
                    .filter(wait -> busy.containsAll(wait.awaited()))
                    .toList();
            excused.forEach(wait -> busy.addAll(wait.waiters()));
            changed = waits.removeIf(wait -> busy.containsAll(wait.awaited()) && busy.containsAll(wait.waiters()));
        }
        return busy;
    }

    private static boolean works(TrainingProcess process, long stoppedBy, Predicate<Communicator> isAnotherThreads) {
        UsualWork usual = UsualWork.of(process);
        return process.memberships().stream()
                .map(CommunicatorRank::communicator)
                .filter(communicator -> communicator.progress().last() > stoppedBy)
                .anyMatch(communicator -> usual.includes(communicator) || !isAnotherThreads.test(communicator));
    }

    /** Who is behind in a communicator, and who is ahead, among those that have reported since it stopped. */
    private record Wait(Communicator communicator, List<TrainingProcess> awaited, List<TrainingProcess> waiters) {
        static Wait in(Communicator communicator) {
            Wait wait = new Wait(communicator, new ArrayList<>(), new ArrayList<>());
            List<CommunicatorRank> reported = communicator.members().stream()
                    .filter(member -> member.isListed()
                            && !member.isClosed()
                            && member.process().heartbeats().sentAt()
                                    > communicator.progress().last())
                    .toList();
            for (String operation : communicator.operations()) {
                long most = reported.stream()
                        .mapToLong(member -> member.enqueued(operation))
                        .max()
                        .orElse(0);
                if (reported.stream().anyMatch(member -> member.enqueued(operation) < most)) {
                    reported.forEach(member -> (member.enqueued(operation) < most ? wait.awaited() : wait.waiters())
                            .add(member.process()));
                }
            }
            return wait;
        }
    }
}
