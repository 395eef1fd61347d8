package dev.laggard.benchmarks.accuracy;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Some of the results. A figure with nothing behind it is NaN, which meets no target. */
record Sample(List<Result> results) {

    Sample where(Predicate<Result> which) {
        return new Sample(results.stream().filter(which).toList());
    }

    Sample of(Section section, Profile profile) {
        return where(result -> result.is(section, profile));
    }

    Sample with(Trouble trouble) {
        return where(result -> result.trial().trouble() == trouble);
    }

    int size() {
        return results.size();
    }

    Figures ours() {
        return Figures.of(results, Contender.LAGGARD);
    }

    double percent(Predicate<Result> which) {
        return 100.0 * where(which).size() / size();
    }

    double sum(ToIntFunction<Result> count) {
        return results.isEmpty() ? Double.NaN : results.stream().mapToInt(count).sum();
    }

    double days() {
        return results.stream().mapToDouble(result -> result.trial().days()).sum();
    }
}
