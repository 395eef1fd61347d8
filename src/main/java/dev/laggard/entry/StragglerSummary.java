package dev.laggard.entry;

import dev.laggard.settings.Durations;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** One line that says who is slow and what it costs, since Google fixes a straggler entry's {@code message}. */
final class StragglerSummary {
    private static final int MAX_NODES = 3;

    private StragglerSummary() {}

    /** "gpu-5 (rank 21, compute) costs the job 20% of its time; 15 s lost so far." */
    static String of(Finding finding) {
        List<Suspect> nodes = finding.nodes();
        String names =
                nodes.stream().limit(MAX_NODES).map(StragglerSummary::name).collect(Collectors.joining(", "));
        String who = nodes.size() > MAX_NODES ? names + " and " + (nodes.size() - MAX_NODES) + " more" : names;
        String costs = nodes.size() == 1 ? " costs the job " : " cost the job ";
        Finding.Cost cost = finding.cost();
        return cost == null
                ? who + costs + "time."
                : who + costs + Math.round(100 * cost.share()) + "% of its time; "
                        + Durations.describe(cost.lostMicros()) + " lost so far.";
    }

    private static String name(Suspect node) {
        List<String> details = new ArrayList<>();
        List<Suspect.Worker> processes = node.processes();
        if (processes.size() > 1) {
            details.add(processes.size() + " ranks");
        } else if (processes.size() == 1 && processes.get(0).rank() >= 0) {
            details.add("rank " + processes.get(0).rank());
        }
        if (node.slowness() != null) {
            details.add(node.slowness().cause().name().toLowerCase(Locale.ROOT));
        }
        String name = node.host().isEmpty() ? node.instance() : node.host();
        return details.isEmpty() ? name : name + " (" + String.join(", ", details) + ")";
    }
}
