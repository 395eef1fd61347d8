package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.explain.Phrases;
import dev.laggard.judge.internal.explain.Suspects;
import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.LostTime;
import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.SpikeTest;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** Puts the case against each slow node, and the straggler incident, into words. */
final class StragglerText {
    static final String RECOVERED =
            "No suspected stragglers: the slow nodes no longer stand out, or are no longer measured.";

    private static final int MAX_STATEMENTS = 8;
    private static final int MAX_LINKS = 16;
    private static final double MS_PER_SECOND = 1e3;

    private StragglerText() {}

    /** @param named empty if only the node can be told */
    static SlowNode.Case slowRanks(SlowRank worst, List<TrainingProcess> named, long onset, double share) {
        Cusum.Reading figures = worst.figures();
        SpikeTest spikes = worst.spikes();
        long delay = Math.round(worst.share() * microsPerCall(worst.process()));
        String who = named.isEmpty()
                ? "A GPU or the host of " + worst.node().name()
                : Phrases.capitalised(Phrases.process(worst.process()));
        String statement = who
                + switch (worst.measure()) {
                    case SPEED ->
                        " takes " + longer(figures)
                                + " longer than its peers for its own work, at "
                                + (worst.state().ratios().hasOneSite()
                                        ? "the one place in the step that can be compared."
                                        : "every place in the step.");
                    case WORK -> " takes " + longer(figures) + " longer than its peers for its own work between calls.";
                    case OWN_PAST ->
                        " takes " + longer(figures)
                                + " longer for its own work than it did before, while the other pipeline stages do not.";
                    case SPIKES ->
                        " has held up its peers "
                                + Objects.requireNonNull(spikes).spikes() + " times, for about "
                                + Phrases.time(spikes.meanMicros()) + " every " + Phrases.time(spikes.interval()) + ".";
                    case LOST_TIME ->
                        " is at its own work for the " + Phrases.percent(worst.share())
                                + " of the time that the job loses, while its peers wait.";
                    case STRETCH ->
                        " takes " + longer(figures)
                                + " longer for its own work than it did before, wherever CoMMA still times its calls, while the other nodes wait.";
                    case LATE_HOST ->
                        " enqueues its collectives " + Phrases.time(Math.round(figures.own() * SECOND))
                                + " after the other nodes, and the job slowed when that began.";
                    case LATENESS ->
                        " reaches each collective " + Phrases.time(delay)
                                + " after its peers, and the job slowed when that began.";
                }
                + (named.isEmpty() ? " The records cannot tell which of its ranks." : "");
        String measure = switch (worst.measure()) {
            case SPEED, WORK, OWN_PAST, LOST_TIME, STRETCH -> "own work, ms per second";
            case SPIKES -> "sudden delays, ms per second";
            case LATE_HOST -> "delay of its enqueues, ms";
            case LATENESS -> "time in collectives, ms per second";
        };
        var slowness = new Suspect.Slowness(
                Suspect.Cause.COMPUTE,
                delay,
                Math.expm1(figures.excess()),
                measure,
                MS_PER_SECOND * figures.own(),
                MS_PER_SECOND * figures.peers());
        boolean exact = worst.isOwnWork() && !Coverage.any(worst.process(), Coverage::lacksArrivals);
        Suspect suspect = Suspects.of(
                worst.node(), named, slowness, Action.INVESTIGATE, exact ? Confidence.HIGH : Confidence.MEDIUM);
        return new SlowNode.Case(
                suspect,
                statement,
                List.of(),
                onset,
                worst.lastSlowAt(),
                share,
                worst.longestDelay(),
                worst.interval());
    }

    private static String longer(Cusum.Reading figures) {
        return Phrases.percent(figures.peers() > 0 ? figures.own() / figures.peers() - 1 : figures.lostShare());
    }

    static double microsPerCall(TrainingProcess process) {
        WorkState state = process.work();
        return state == null ? 0 : state.microsPerCall();
    }

    /** @param named worst first */
    static Verdict verdict(List<SlowNode> named, LostTime cost, UnaryOperator<Verdict> withHardware) {
        Map<String, List<SlowNode>> byNode = new LinkedHashMap<>();
        named.forEach(slow -> byNode.computeIfAbsent(slow.latest().suspect().instance(), key -> new ArrayList<>())
                .add(slow));
        List<Suspect> nodes =
                byNode.values().stream().map(StragglerText::suspect).toList();
        List<String> statements = new ArrayList<>();
        named.stream()
                .limit(MAX_STATEMENTS)
                .forEach(slow -> statements.add(slow.latest().statement()));
        Suspects.sharedPlace(nodes).ifPresent(statements::add);
        List<Evidence.SlowLink> links = named.stream()
                .flatMap(slow -> slow.latest().links().stream())
                .limit(MAX_LINKS)
                .toList();
        Verdict verdict = withHardware.apply(new Verdict(
                        Kind.STRAGGLERS,
                        cost.since(),
                        "Suspected stragglers detected.",
                        List.of(),
                        Action.INVESTIGATE,
                        nodes.get(0).confidence(),
                        new Evidence(statements, List.of(), links),
                        List.of())
                .naming(nodes));
        return verdict.advising(nextSteps(verdict.nodes()));
    }

    /** A node that is slow for both causes is described by the worse. */
    private static Suspect suspect(List<SlowNode> causes) {
        Action action = causes.stream()
                .map(slow -> slow.latest().suspect().action())
                .max(Comparator.naturalOrder())
                .orElseThrow();
        var impact = new Suspect.Impact(
                causes.stream().mapToLong(SlowNode::start).min().orElseThrow(),
                causes.stream().mapToLong(SlowNode::lostMicros).sum());
        Suspect worst = causes.get(0).latest().suspect();
        return Suspects.amended(worst, action, worst.hardware(), impact);
    }

    private static List<String> nextSteps(List<Suspect> nodes) {
        List<String> steps = new ArrayList<>();
        List<String> toDrain = nodes.stream()
                .filter(node -> node.action() == Action.DRAIN)
                .map(Suspects::name)
                .toList();
        if (!toDrain.isEmpty()) {
            steps.add("Drain " + Phrases.list(toDrain) + ", and restart the job without "
                    + (toDrain.size() == 1 ? "it" : "them") + " at the next checkpoint.");
        }
        Map<Suspect.Cause, String> checks = new LinkedHashMap<>();
        for (Suspect node : nodes) {
            Suspect.Cause cause = Objects.requireNonNull(node.slowness()).cause();
            checks.putIfAbsent(cause, "On " + Suspects.name(node) + ", check " + whatToCheck(cause) + ".");
        }
        steps.addAll(checks.values());
        if (toDrain.isEmpty()) {
            steps.add(
                    "If the hardware is at fault, drain the node and restart the job without it at the next checkpoint.");
        }
        return steps;
    }

    private static String whatToCheck(Suspect.Cause cause) {
        return switch (cause) {
            case COMPUTE ->
                "the GPU's clocks and temperature (nvidia-smi -q -d PERFORMANCE,TEMPERATURE), then the CPU load and the data loader";
            case NETWORK -> "the NIC's link speed and error counters, its cable and its switch port";
        };
    }
}
