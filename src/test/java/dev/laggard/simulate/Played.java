package dev.laggard.simulate;

import dev.laggard.telemetry.OperationName;
import java.util.ArrayList;
import java.util.List;

/** The true calls and step ends of a scenario's first attempt, before CoMMA hides anything. */
final class Played {
    private final List<List<Call>> calls = new ArrayList<>();
    private final List<Double> stepEnds = new ArrayList<>();

    Played(Scenario scenario, int steps) {
        Attempt attempt = scenario.gcChance(0).plan().attempts().get(0);
        for (int rank = 0; rank < attempt.job().ranks(); rank++) {
            calls.add(new ArrayList<>());
        }
        Training training =
                new Training(attempt, (rank, call) -> calls.get(rank).add(call));
        for (int step = 0; step < steps; step++) {
            stepEnds.add(training.step());
        }
    }

    List<Call> calls(int rank) {
        return calls.get(rank);
    }

    List<Call> large(int rank, OperationName name) {
        return calls(rank).stream()
                .filter(call -> call.name() == name && call.sentBytes() > Reporting.SMALL_BYTES)
                .toList();
    }

    /** The mean step after the first, which includes setting up. */
    double step() {
        return (stepEnds.get(stepEnds.size() - 1) - stepEnds.get(0)) / (stepEnds.size() - 1);
    }

    /** The length of each step after the first. */
    List<Double> steps() {
        List<Double> lengths = new ArrayList<>();
        for (int step = 1; step < stepEnds.size(); step++) {
            lengths.add(stepEnds.get(step) - stepEnds.get(step - 1));
        }
        return lengths;
    }
}
