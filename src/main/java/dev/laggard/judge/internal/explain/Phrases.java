package dev.laggard.judge.internal.explain;

import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.settings.Durations;
import dev.laggard.verdict.Evidence;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** How findings put numbers, lists and processes into sentences. */
public final class Phrases {
    /** More names than this are not read. */
    public static final int MAX_LISTED = 4;

    private Phrases() {}

    /** "a", "a and b", "a, b, c, d and 7 more". */
    public static String list(Collection<String> items) {
        List<String> first = items.stream().limit(MAX_LISTED).toList();
        if (items.size() > first.size()) {
            return String.join(", ", first) + " and " + (items.size() - first.size()) + " more";
        }
        return all(first);
    }

    /** "a, b and c", however many. */
    public static String all(List<String> items) {
        int last = items.size() - 1;
        return last < 1
                ? String.join("", items)
                : String.join(", ", items.subList(0, last)) + " and " + items.get(last);
    }

    /** "rank 9 on gpu-2". */
    public static String process(TrainingProcess process) {
        int rank = process.rank();
        return (rank >= 0 ? "rank " + rank : "pid " + process.source().pid()) + " on "
                + process.node().name();
    }

    /** "rank 9 on gpu-2", or "8 ranks on gpu-2 and gpu-3". */
    public static String processes(List<TrainingProcess> processes) {
        return processes.size() == 1 ? process(processes.get(0)) : processes.size() + " ranks on " + nodes(processes);
    }

    public static String nodes(List<TrainingProcess> processes) {
        return list(processes.stream()
                .map(process -> process.node().name())
                .distinct()
                .toList());
    }

    public static String node(Evidence.Rank rank) {
        return rank.host().isEmpty() ? rank.instance() : rank.host();
    }

    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : noun.endsWith("ss") ? "es" : "s");
    }

    public static String percent(double fraction) {
        return Math.round(100 * fraction) + "%";
    }

    public static String times(double ratio) {
        return String.format(Locale.ROOT, "%.1f times", ratio);
    }

    public static String time(long micros) {
        return Durations.describe(micros);
    }

    public static String capitalised(String text) {
        return text.substring(0, 1).toUpperCase(Locale.ROOT) + text.substring(1);
    }
}
