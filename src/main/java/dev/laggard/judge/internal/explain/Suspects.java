package dev.laggard.judge.internal.explain;

import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.telemetry.Fact;
import dev.laggard.telemetry.Source;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Describes processes as the nodes and ranks that a finding names. */
public final class Suspects {
    private Suspects() {}

    /** In the order in which the nodes first appear. */
    public static List<Suspect> byNode(List<TrainingProcess> processes, Action action, Confidence confidence) {
        Map<Node, List<TrainingProcess>> byNode = new LinkedHashMap<>();
        processes.forEach(process -> byNode.computeIfAbsent(process.node(), node -> new ArrayList<>())
                .add(process));
        return byNode.entrySet().stream()
                .map(node -> of(node.getKey(), node.getValue(), null, action, confidence))
                .toList();
    }

    public static Suspect of(
            Node node,
            List<TrainingProcess> processes,
            Suspect.@Nullable Slowness slowness,
            Action action,
            Confidence confidence) {
        return new Suspect(
                node.instance(),
                node.host(),
                node.place(Fact.ZONE),
                node.place(Fact.BLOCK),
                node.place(Fact.SUB_BLOCK),
                processes.stream()
                        .map(Suspects::describe)
                        .sorted(Comparator.comparingInt(Suspect.Worker::rank))
                        .toList(),
                slowness,
                action,
                confidence,
                List.of());
    }

    public static Suspect amended(
            Suspect suspect, Action action, List<String> hardware, Suspect.@Nullable Impact impact) {
        return new Suspect(
                suspect.instance(),
                suspect.host(),
                suspect.zone(),
                suspect.block(),
                suspect.subBlock(),
                suspect.processes(),
                suspect.slowness(),
                action,
                suspect.confidence(),
                hardware,
                impact);
    }

    public static String name(Suspect suspect) {
        return suspect.host().isEmpty() ? suspect.instance() : suspect.host();
    }

    private static Suspect.Worker describe(TrainingProcess process) {
        Source source = process.source();
        return new Suspect.Worker(
                source.pid(),
                process.rank(),
                source.fact(Fact.GPU),
                source.fact(Fact.POD),
                source.fact(Fact.NAMESPACE),
                source.fact(Fact.CONTAINER));
    }

    public static Evidence.Rank rank(TrainingProcess process) {
        return new Evidence.Rank(process.node().instance(), process.node().host(), process.rank());
    }

    /** Several suspects in one place may share a switch, power or cooling. */
    public static Optional<String> sharedPlace(List<Suspect> suspects) {
        if (suspects.size() < 2) {
            return Optional.empty();
        }
        Suspect first = suspects.get(0);
        if (first.block().isEmpty()
                || !suspects.stream().allMatch(other -> other.block().equals(first.block()))) {
            return Optional.empty();
        }
        boolean oneSubBlock = !first.subBlock().isEmpty()
                && suspects.stream().allMatch(other -> other.subBlock().equals(first.subBlock()));
        return Optional.of("All " + suspects.size() + " nodes are in "
                + (oneSubBlock ? "sub-block " + first.subBlock() + " of " : "") + "block " + first.block()
                + ", so they may share one cause.");
    }
}
