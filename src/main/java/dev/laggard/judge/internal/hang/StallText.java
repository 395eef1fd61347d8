package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.explain.Phrases;
import dev.laggard.judge.internal.explain.Suspects;
import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Ids;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.List;

/** Puts a stall into words. */
final class StallText {
    private static final int MAX_WAITS_QUOTED = 3;

    private StallText() {}

    static Verdict verdict(Stall stall) {
        List<TrainingProcess> culprits = stall.culprits();
        List<Evidence.Wait> waits = stall.graph().sampleWaits(stall.selection().culprits());
        List<Suspect> nodes = Suspects.byNode(culprits, Action.RESTART, stall.confidence());

        List<String> statements = new ArrayList<>();
        statements.add(explain(stall));
        waits.stream().limit(MAX_WAITS_QUOTED).map(StallText::describe).forEach(statements::add);
        if (!stall.unheard().isEmpty()) {
            statements.add("We cannot hear " + Phrases.processes(stall.unheard()) + ", which may be the cause.");
        }
        Suspects.sharedPlace(nodes).ifPresent(statements::add);

        return new Verdict(
                Kind.STALLED_RANK,
                stall.job().progress().last(),
                culprits.isEmpty()
                        ? "The job has stopped making progress, and the telemetry cannot tell which rank holds it up."
                        : "The job has stopped making progress: it waits for " + Phrases.processes(culprits) + ".",
                nodes,
                Action.RESTART,
                stall.confidence(),
                new Evidence(statements, waits, List.of()),
                nextSteps(culprits, stall.selection().shape()));
    }

    private static String explain(Stall stall) {
        if (!stall.closed().isEmpty()) {
            return Phrases.capitalised(Phrases.processes(stall.closed()))
                    + " closed communicators that the others still use.";
        }
        CulpritSelector.Selection selection = stall.selection();
        return switch (selection.shape()) {
            case CHAIN ->
                "Every chain of waiting ranks ends at " + Phrases.processes(selection.culprits())
                        + ", which waits for nobody.";
            case CYCLE ->
                "Ranks wait for each other, so they called different operations, or called them in another order. Most wait for "
                        + Phrases.processes(selection.culprits()) + ".";
            case MOST_ARE_BEHIND ->
                "Most ranks are behind a few, so the few may have called something that the rest did not.";
            case AMBIGUOUS ->
                selection.candidates().isEmpty()
                        ? "Ranks wait for each other, and neither side stands out."
                        : "These are behind, but may be waiting in calls that heartbeats do not count: "
                                + Phrases.processes(selection.candidates()) + ".";
            case LEVEL ->
                stall.job().processes().stream()
                                .anyMatch(process -> process.heartbeats().isKnown())
                        ? "All ranks have enqueued the same operations: the network or a GPU is stuck, or all ranks have paused."
                        : "The processes exist but finish no operations. Without heartbeats, nothing shows who is behind.";
        };
    }

    private static String describe(Evidence.Wait wait) {
        String waiters = wait.waiters() == 1
                ? name(wait.waiter()) + " has"
                : wait.waiters() + " ranks, such as " + name(wait.waiter()) + ", have";
        return "In communicator " + Ids.comm(wait.comm()) + ", " + waiters + " reached " + wait.operation() + " "
                + wait.waiterSeq() + "; " + name(wait.awaited())
                + (wait.awaitedSeq() < 0 ? " has enqueued none." : " is at " + wait.awaitedSeq() + ".");
    }

    private static String name(Evidence.Rank rank) {
        return "rank " + rank.rank() + " on " + Phrases.node(rank);
    }

    private static List<String> nextSteps(List<TrainingProcess> culprits, CulpritSelector.Shape shape) {
        if (culprits.isEmpty()) {
            return List.of(
                    "Take stack traces on a few nodes, and check the network fabric.",
                    "Unless this is a checkpoint, restart the job. Drain no node on this evidence.");
        }
        TrainingProcess first = culprits.get(0);
        long pid = first.source().pid();
        return List.of(
                "Take a stack trace of " + Phrases.process(first) + (pid < 0 ? "" : " (py-spy dump --pid " + pid + ")")
                        + " before you restart.",
                shape == CulpritSelector.Shape.CYCLE
                        ? "Look for code that runs on only some ranks; the machine is unlikely to be at fault."
                        : "Unless this is a checkpoint, restart the job. Drain the node only if its hardware is at fault.");
    }
}
