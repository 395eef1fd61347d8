package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.track.internal.WorkSample;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What a job's processes did in one stretch of time, about a step long or more.
 *
 * @param start in arrival time, like {@code end}
 */
record Window(long start, long end, List<Sample> samples) {

    record Sample(TrainingProcess process, WorkState state, WorkSample sums) {}

    long micros() {
        return end - start;
    }

    /** Needs at least one. */
    static WorkSample sum(List<Sample> some) {
        return some.stream().map(Sample::sums).reduce(WorkSample::plus).orElseThrow();
    }

    /** The ranks that do the same work, by their role. */
    SortedMap<Integer, List<Sample>> byRole() {
        SortedMap<Integer, List<Sample>> groups = new TreeMap<>();
        for (Sample sample : samples) {
            groups.computeIfAbsent(role(sample.process(), sample.state()), role -> new ArrayList<>())
                    .add(sample);
        }
        return groups;
    }

    /** Ranks that time their small collectives count less as work than those that do not, so each has its own peers. */
    static int role(TrainingProcess process, WorkState state) {
        return role(process, state.hidesSmallCalls());
    }

    static int role(TrainingProcess process, boolean hidesSmallCalls) {
        return 2 * (process.stage() + 1) + (hidesSmallCalls ? 1 : 0);
    }
}
