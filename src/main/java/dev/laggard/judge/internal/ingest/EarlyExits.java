package dev.laggard.judge.internal.ingest;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.Roster;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.telemetry.Fact;
import dev.laggard.telemetry.Source;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the job of a process that left before communicators connected it with its peers, since the rest may be waiting for it. */
public final class EarlyExits {
    private EarlyExits() {}

    /** What the processes of one start of a job have in common. */
    private record Launch(String job, String attempt, int worldSize) {
        static Launch of(TrainingProcess process) {
            Source source = process.source();
            return new Launch(source.fact(Fact.JOB), source.fact(Fact.ATTEMPT), process.number(Fact.WORLD_SIZE));
        }
    }

    public static void joinToJobs(Roster roster, Tick tick) {
        Set<Launch> tried = new HashSet<>();
        List<TrainingProcess> gone = roster.processes().stream()
                .filter(process -> process.hasLeftEarly(tick))
                .sorted(Comparator.comparingLong(EarlyExits::end))
                .toList();
        for (TrainingProcess process : gone) {
            Launch launch = Launch.of(process);
            if (launch.worldSize() <= 0 && !process.isInJob()) {
                joinJobThatLacksARank(process, roster);
            } else if (launch.worldSize() > 0
                    && tick.now() - process.lastHeard() < tick.thresholds().teardown
                    && tried.add(launch)) {
                joinLaunch(process, launch, roster);
            }
        }
    }

    private static void joinLaunch(TrainingProcess gone, Launch launch, Roster roster) {
        List<TrainingProcess> launched = roster.processes().stream()
                .filter(process -> livedTogether(process, gone) && launch.equals(Launch.of(process)))
                .toList();
        // A rank that comes twice shows several jobs that nothing tells apart, or a helper that inherited its
        // variables.
        long ranks = launched.stream()
                .mapToInt(process -> process.number(Fact.GLOBAL_RANK))
                .distinct()
                .count();
        if (ranks > 1 && ranks == launched.size()) {
            roster.bind(launched);
        }
    }

    /** With no launcher's facts, the sign is a node that has fewer of the job's processes than another. */
    private static void joinJobThatLacksARank(TrainingProcess gone, Roster roster) {
        for (TrainingJob job : roster.jobs()) {
            TrainingProcess oldest = job.processes().get(0);
            if (!job.progress().isStarting() || !livedTogether(oldest, gone)) {
                continue;
            }
            Map<Node, Long> counts = job.processes().stream()
                    .collect(Collectors.groupingBy(TrainingProcess::node, Collectors.counting()));
            long here = counts.getOrDefault(gone.node(), 0L);
            if (here < Collections.max(counts.values())
                    && (here > 0 || roster.jobs().size() == 1)) {
                roster.bind(List.of(oldest, gone));
                return;
            }
        }
    }

    private static boolean livedTogether(TrainingProcess one, TrainingProcess other) {
        return one.firstHeard() <= end(other) && other.firstHeard() <= end(one);
    }

    private static long end(TrainingProcess process) {
        return process.droppedAt() != 0 ? process.droppedAt() + SECOND : process.lastHeard();
    }
}
