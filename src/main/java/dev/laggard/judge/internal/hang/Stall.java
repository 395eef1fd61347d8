package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.KnownPauses;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.waits.Shape;
import dev.laggard.judge.internal.waits.WaitRules.Selection;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Ids;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The diagnosis of a job, or a part of one, that stands still.
 *
 * @param selection what the counters alone say
 * @param unheard processes that do not report, any of which may be the cause
 */
record Stall(
        TrainingJob job,
        long since,
        WaitGraph graph,
        Selection<TrainingProcess> selection,
        Placement placement,
        List<TrainingProcess> unheard) {

    /** Few programs wait in more operations at once. */
    private static final int MAX_SIGNATURE_KEYS = 4;

    static Stall diagnose(TrainingJob job, Standstill standstill, Tick tick) {
        long since = standstill.since();
        WaitGraph graph = new WaitGraph(
                job, standstill.communicators(), process -> process.heartbeats().sentAt() > since);
        Selection<TrainingProcess> selection = new CulpritSelector(job, graph).select();
        return new Stall(
                job,
                since,
                graph,
                selection,
                place(graph, selection, HardwareFaults.place(job, since, tick)),
                job.processes(process -> process.liveness().isUnheard()));
    }

    /** The surest evidence first: calls that do not match, failed hardware, counters, then bytes inside the call. */
    private static Placement place(WaitGraph graph, Selection<TrainingProcess> selection, Placement byHardware) {
        Placement bySizes = CallSizes.place(graph);
        if (bySizes.isPlaced()) {
            return bySizes;
        }
        Placement byCounters = byCounters(selection);
        if (byHardware.isPlaced()
                && !(byHardware.processes().isEmpty() && byHardware.nodes().equals(byCounters.nodes()))) {
            return byHardware;
        }
        return byCounters.isPlaced() ? byCounters : PostedBytes.place(graph);
    }

    /** Ranks of one node that exchange sends, or are all behind alike, may be waiting for just one of their number. */
    private static Placement byCounters(Selection<TrainingProcess> selection) {
        List<TrainingProcess> culprits = selection.culprits();
        boolean mayBeVictims = selection.shape() == Shape.CHAIN
                && TrainingJob.countNodes(culprits) == 1
                && (CulpritSelector.fillTheirNodes(culprits)
                        || culprits.stream().anyMatch(TrainingProcess::makesSends));
        return mayBeVictims
                ? Placement.onNode(Placement.Basis.COUNTERS, culprits.get(0).node(), culprits, "")
                : Placement.of(Placement.Basis.COUNTERS, culprits, "");
    }

    boolean isPlaced() {
        return placement.isPlaced();
    }

    boolean blamesAnyOf(List<TrainingProcess> processes) {
        return placement.processes().isEmpty()
                ? processes.stream().anyMatch(process -> placement.nodes().contains(process.node()))
                : !Collections.disjoint(placement.processes(), new HashSet<>(processes));
    }

    Confidence confidence() {
        if (!isPlaced()) {
            return Confidence.LOW;
        }
        boolean direct = switch (placement.basis()) {
            case CALL_SIZES, HARDWARE -> true;
            case POSTED_BYTES -> false;
            case COUNTERS ->
                selection.shape() == Shape.CHAIN
                        && selection.candidates().size() == selection.culprits().size()
                        && unheard.isEmpty();
        };
        return direct ? Confidence.HIGH : Confidence.MEDIUM;
    }

    /** Calls that stay on one node leave no trace under CUDA graphs, unless CoMMA times their kernels. */
    boolean mayBeCudaGraphs() {
        return job.nodeCount() == 1
                && selection.shape() == Shape.LEVEL
                && !isPlaced()
                && job.communicators().stream().noneMatch(Communicator::anyTimed);
    }

    /** How long it may last if it is a pause that the workload is known for, or may be part of a step; otherwise 0. */
    long toleratedMicros(KnownPauses pauses, Tick tick) {
        // Release 0.1.0 knew a pause by its ranks alone.
        long known = pauses.toleratedMicros(signature() + " " + Ids.of(ranksBehind()), tick.thresholds());
        return Math.max(known, forwardPassMicros(tick.thresholds()));
    }

    /**
     * Until records show the length of a step, ranks that rest level may be in a forward pass as long as an earlier gap.
     * One of many timeouts is left to be reported once, and is then a known pause.
     */
    private long forwardPassMicros(Thresholds thresholds) {
        if (job.stepMicros() != 0 || selection.shape() != Shape.LEVEL || isPlaced()) {
            return 0;
        }
        return (long) (thresholds.pauseMargin * Math.min(job.progress().longestGap(), 2 * thresholds.stallTimeout));
    }

    /** Which ranks are behind, and at which calls, in terms that are the same after a restart. */
    String signature() {
        String keys = graph.nodes().stream()
                .filter(node -> !node.waits())
                .flatMap(node -> node.incoming().stream())
                .filter(edge -> edge.unit() == WaitEdge.Unit.CALLS)
                .map(edge -> edge.operation() + " " + (edge.aheadAt() - edge.behindAt()) + " "
                        + edge.ahead().lastSize(edge.operation()))
                .distinct()
                .sorted()
                .limit(MAX_SIGNATURE_KEYS)
                .map(call -> Ids.of(ranksBehind(), call))
                .collect(Collectors.joining(" "));
        return keys.isEmpty() ? Ids.of(ranksBehind(), placement.nodes().size(), lastSizes()) : keys;
    }

    private List<Integer> ranksBehind() {
        List<TrainingProcess> behind = placement.processes().isEmpty() ? selection.candidates() : placement.processes();
        return behind.stream().map(TrainingProcess::rank).sorted().toList();
    }

    /** Where in its step a level job stands: the sizes of the last calls in its largest communicator. */
    private List<Long> lastSizes() {
        return graph.communicators().stream()
                .filter(Communicator::carriesData)
                .max(Comparator.comparingInt(Communicator::size))
                .map(largest -> largest.operations().stream()
                        .map(largest.members().get(0)::lastSize)
                        .filter(size -> size > 0)
                        .toList())
                .orElse(List.of());
    }
}
