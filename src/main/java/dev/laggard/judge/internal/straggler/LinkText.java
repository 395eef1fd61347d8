package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.explain.Phrases;
import dev.laggard.judge.internal.explain.Suspects;
import dev.laggard.judge.internal.model.LinkState;
import dev.laggard.judge.internal.model.NicFloor;
import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Suspect;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Puts the case against a node with slow links into words. */
final class LinkText {
    private static final int MAX_LINKS_OF_A_NODE = 4;
    private static final double MIB = 1 << 20;

    private LinkText() {}

    /** @param edges the slow links that are held against the processes of one node */
    static SlowNode.Case slowLinks(List<LinkEdge> edges, boolean drain) {
        LinkEdge worst = Collections.max(
                edges, Comparator.comparingDouble(edge -> edge.link().lostShare()));
        LinkState link = worst.link();
        TrainingProcess culprit = worst.blamed();
        List<TrainingProcess> others =
                edges.stream().map(edge -> edge.otherEnd(edge.blamed())).toList();
        boolean nic = edges.stream().anyMatch(edge -> edge.link().isBlamedOnNic());
        Confidence confidence =
                nic ? Confidence.HIGH : TrainingJob.countNodes(others) > 1 ? Confidence.MEDIUM : Confidence.LOW;
        String which = nic
                ? "Transfers both to and from " + Phrases.process(culprit)
                : worst.sender() == culprit
                        ? "Sends from " + Phrases.process(culprit) + " to " + Phrases.nodes(others)
                        : "Sends to " + Phrases.process(culprit);
        String statement = which + " take " + Phrases.times(link.slowRatio())
                + " as long on the wire as the job's other links"
                + (confidence == Confidence.LOW ? "; the fault may be at either end, or in between." : ".");
        var slowness = slowness(worst.sender(), link, link.slowRatio(), link.peerCost(), link.lostShare());
        List<TrainingProcess> blamed =
                edges.stream().map(LinkEdge::blamed).distinct().toList();
        return new SlowNode.Case(
                Suspects.of(culprit.node(), blamed, slowness, drain ? Action.DRAIN : Action.INVESTIGATE, confidence),
                statement,
                edges.stream()
                        .limit(MAX_LINKS_OF_A_NODE)
                        .map(LinkEdge::asEvidence)
                        .toList(),
                edges.stream().mapToLong(edge -> edge.link().since()).min().orElseThrow(),
                edges.stream().mapToLong(edge -> edge.link().lastSlowAt()).max().orElseThrow(),
                share(edges, worst),
                0,
                0);
    }

    /** A NIC's transfers with several peers take turns, so their delays add up. */
    private static double share(List<LinkEdge> edges, LinkEdge worst) {
        boolean isSender = worst.sender() == worst.blamed();
        double sends = edges.stream()
                .filter(edge -> isSender ? edge.sender() == worst.sender() : edge.receiver() == worst.receiver())
                .mapToDouble(edge -> edge.link().lostShare())
                .sum();
        return Math.min(1, sends);
    }

    /** @param sends the links that it sends on */
    static SlowNode.Case socketNic(TrainingProcess process, List<LinkEdge> sends) {
        NicFloor floor = SocketNics.floor(process);
        // Of a link's time on the wire, only as much as the quickest one's is the NIC's.
        double onWire = sends.stream()
                .map(LinkEdge::link)
                .mapToDouble(link -> link.busyShare() * Math.min(1, floor.cost() / link.cost()))
                .sum();
        double share = Math.min(1, onWire * (1 - 1 / floor.ratio()));
        var slowness = slowness(process, sends.get(0).link(), floor.ratio(), floor.cost() / floor.ratio(), share);
        return new SlowNode.Case(
                Suspects.of(process.node(), List.of(process), slowness, Action.INVESTIGATE, Confidence.MEDIUM),
                "Even the quickest transfers to and from " + Phrases.process(process) + " take "
                        + Phrases.times(floor.ratio()) + " as long on the wire as the job's quickest.",
                sends.stream()
                        .limit(MAX_LINKS_OF_A_NODE)
                        .map(edge -> new Evidence.SlowLink(
                                Suspects.rank(process),
                                Suspects.rank(edge.receiver()),
                                edge.from().comm(),
                                floor.ratio()))
                        .toList(),
                floor.since(),
                floor.lastSlowAt(),
                share,
                0,
                0);
    }

    private static Suspect.Slowness slowness(
            TrainingProcess sender, LinkState link, double ratio, double peerCost, double lostShare) {
        double perCall = StragglerText.microsPerCall(sender);
        double unit = link.countsBytes() ? MIB : 1;
        return new Suspect.Slowness(
                Suspect.Cause.NETWORK,
                Math.round(lostShare * (perCall == 0 ? link.microsPerStep() : perCall)),
                ratio - 1,
                link.countsBytes() ? "wire time, µs per MiB" : "wire time, µs per step",
                unit * ratio * peerCost,
                unit * peerCost);
    }
}
