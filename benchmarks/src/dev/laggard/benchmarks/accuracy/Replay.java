package dev.laggard.benchmarks.accuracy;

import static dev.laggard.benchmarks.accuracy.Markdown.format;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Simulation;
import dev.laggard.simulate.Truth;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** Prints one job: what it was, what truly happened, and what the detector said. */
final class Replay {
    private static final int MAX_SHOWN = 8;

    private Replay() {}

    static void print(Trial trial, PrintWriter out) {
        Simulation simulation = trial.simulation();
        out.println(trial);
        out.println(format("  %.0f s", trial.days() * 86_400)
                + format(", %.0f calls a second on a rank", simulation.callsPerSecond()));
        for (Truth truth : simulation.truth()) {
            Fault fault = truth.fault();
            int node = fault.type().targetsRank() ? simulation.nodeOf(fault.target()) : fault.target();
            out.println("  truth: " + fault
                    + (truth.instances().isEmpty() ? ", of no node" : " on " + simulation.host(node)));
        }
        Result result = Result.of(trial, false, finding -> show(finding, simulation, out));
        if (trial.hangs()) {
            out.println("  can be placed: " + result.placeable());
        } else if (!simulation.truth().isEmpty()) {
            out.println(format("  true cost: %.1f%% of the job's time while it lasted", 100 * result.share()));
        }
        result.cost()
                .ifPresent(cost -> out.println(format("  lost by the last entry: %.1f s", cost.truth())
                        + format("; reported: %.1f s", cost.reported())));
        out.println("  mistakes: " + result.mistakes());
    }

    private static void show(Finding finding, Simulation simulation, PrintWriter out) {
        boolean allClear = finding.kind() == Kind.NO_HANG || finding.kind() == Kind.NO_STRAGGLERS;
        boolean repeat = finding.incident() != null && finding.incident().state() == Finding.State.ONGOING;
        if ((allClear && finding.incident() == null) || (repeat && !Laggard.reportsFault(finding))) {
            return;
        }
        out.printf(
                Locale.ROOT,
                "  %6.0f s %s %s %s %s%s: %s%n",
                (finding.time() - simulation.startMicros()) / 1e6,
                finding.kind().reason(),
                finding.incident() == null ? "" : finding.incident().state(),
                finding.nodes().stream().map(Replay::name).limit(MAX_SHOWN).toList(),
                finding.action(),
                finding.cost() == null
                        ? ""
                        : format(", lost %.1f s", finding.cost().lostMicros() / 1e6),
                finding.message());
        if (Laggard.reportsFault(finding)) {
            finding.evidence().statements().forEach(statement -> out.println("           " + statement));
        }
    }

    private static String name(Suspect node) {
        List<Integer> ranks = node.processes().stream()
                .map(Suspect.Worker::rank)
                .limit(MAX_SHOWN)
                .toList();
        return node.host() + (ranks.isEmpty() ? "" : " ranks " + ranks);
    }
}
