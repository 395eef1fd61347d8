package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.explain.Phrases;
import dev.laggard.judge.internal.explain.Suspects;
import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.LinkState;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WindowHistory;
import dev.laggard.telemetry.Fact;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Decides which end of each slow link is at fault. A process that is slow both in and out has a slow NIC, and its
 * neighbours are innocent. A link stays with the end it was first held against, or the neighbours would be blamed as
 * the NIC's links recover one by one.
 */
final class SlowLinkRule {
    private static final int MAX_QUOTED = 4;

    final List<Attribution> blamed = new ArrayList<>();
    /** Slow, with nothing to tell the two ends apart. */
    final List<Evidence.SlowLink> unplaced = new ArrayList<>();

    private final Tick tick;
    private final Map<TrainingProcess, Ends> ends = new HashMap<>();

    private record Edge(CommunicatorRank from, CommunicatorRank to, LinkState link) {
        /** A node alone in its block may be slow both ways only because it is far away. */
        boolean crossesBlocks() {
            return !from.process()
                    .node()
                    .place(Fact.BLOCK)
                    .equals(to.process().node().place(Fact.BLOCK));
        }

        Evidence.SlowLink asEvidence() {
            return new Evidence.SlowLink(
                    Suspects.rank(from.process()), Suspects.rank(to.process()), from.comm(), link.slowRatio);
        }
    }

    private record Ends(List<Edge> in, List<Edge> out) {
        boolean looksLikeSlowNic() {
            long rising = all().filter(edge -> edge.link().isRising()).count();
            return in.stream().anyMatch(edge -> edge.link().slow)
                    && out.stream().anyMatch(edge -> edge.link().slow)
                    && 4 * rising >= 3L * (in.size() + out.size());
        }

        Stream<Edge> all() {
            return Stream.concat(in.stream(), out.stream());
        }
    }

    private SlowLinkRule(Tick tick) {
        this.tick = tick;
    }

    static SlowLinkRule evaluate(TrainingJob job, Tick tick) {
        SlowLinkRule rule = new SlowLinkRule(tick);
        rule.attribute(job);
        return rule;
    }

    private void attribute(TrainingJob job) {
        if (!job.stragglers().links.anySlow) {
            return;
        }
        Map<TrainingProcess, List<Edge>> byCulprit = new LinkedHashMap<>();
        for (Edge edge : edges(job)) {
            if (edge.link().slow) {
                place(edge);
                if (edge.link().blamed != 0) {
                    TrainingProcess culprit =
                            edge.link().blamed == edge.to().process().id()
                                    ? edge.to().process()
                                    : edge.from().process();
                    byCulprit
                            .computeIfAbsent(culprit, process -> new ArrayList<>())
                            .add(edge);
                }
            }
        }
        byCulprit.forEach((process, edges) -> blamed.add(blame(process, edges)));
    }

    private List<Edge> edges(TrainingJob job) {
        List<Edge> edges = new ArrayList<>();
        for (Communicator communicator : job.communicators()) {
            for (CommunicatorRank from : communicator.members()) {
                from.links().forEach((peer, link) -> {
                    CommunicatorRank to = communicator.member(peer);
                    if (to != null && !from.isClosed() && Coverage.isCurrent(link, job)) {
                        Edge edge = new Edge(from, to, link);
                        edges.add(edge);
                        ends(from).out().add(edge);
                        ends(to).in().add(edge);
                    }
                });
            }
        }
        return edges;
    }

    private Ends ends(CommunicatorRank member) {
        return ends.computeIfAbsent(member.process(), process -> new Ends(new ArrayList<>(), new ArrayList<>()));
    }

    private void place(Edge edge) {
        LinkState link = edge.link();
        if (link.blamedOnNic) {
            return;
        }
        CommunicatorRank nic = isSlowNic(edge.from()) ? edge.from() : isSlowNic(edge.to()) ? edge.to() : null;
        if (nic != null) {
            link.blamed = nic.process().id();
            link.blamedOnNic = true;
        } else if (link.blamed == 0) {
            placeOneWay(edge);
        }
    }

    /** One that lies between two slow NICs looks like a third, but has no slow link of its own. */
    private boolean isSlowNic(CommunicatorRank member) {
        return ends(member).looksLikeSlowNic()
                && ends(member)
                        .all()
                        .anyMatch(edge -> edge.link().slow
                                && !ends(otherEnd(edge, member)).looksLikeSlowNic()
                                && hasHealthyLink(otherEnd(edge, member)));
    }

    private boolean hasHealthyLink(CommunicatorRank member) {
        return ends(member).all().anyMatch(edge -> !edge.link().isRising());
    }

    private static CommunicatorRank otherEnd(Edge edge, CommunicatorRank member) {
        return edge.from().process() == member.process() ? edge.to() : edge.from();
    }

    private void placeOneWay(Edge edge) {
        LinkState link = edge.link();
        Ends receiver = ends(edge.to());
        // The receiver's own links report at other moments, and may be about to show that it is the slow one.
        long firstSeen = link.since + link.window;
        boolean receiverSendsWell = receiver.out().stream()
                        .noneMatch(out -> out.link().isRising())
                && receiver.out().stream().anyMatch(out -> out.link().measuredAt - out.link().window / 2 >= firstSeen);
        if (receiverSendsWell) {
            long senders = receiver.in().stream()
                    .filter(in -> in.link().isRising())
                    .map(in -> in.from().process().node())
                    .distinct()
                    .count();
            link.blamed = senders > 1
                    ? edge.to().process().id()
                    : edge.from().process().id();
        } else if (tick.now() - link.since > Math.max(30 * SECOND, 4 * link.window)) {
            unplaced.add(edge.asEvidence());
        }
    }

    private Attribution blame(TrainingProcess process, List<Edge> edges) {
        Edge worst = edges.stream()
                .max(Comparator.comparingDouble(edge -> edge.link().lostShare))
                .orElseThrow();
        LinkState link = worst.link();
        long since = edges.stream().mapToLong(edge -> edge.link().since).min().orElseThrow();
        boolean nic = edges.stream().anyMatch(edge -> edge.link().blamedOnNic);
        List<TrainingProcess> others = edges.stream()
                .map(edge -> edge.from().process() == process
                        ? edge.to().process()
                        : edge.from().process())
                .toList();
        Confidence confidence =
                nic ? Confidence.HIGH : TrainingJob.countNodes(others) > 1 ? Confidence.MEDIUM : Confidence.LOW;
        String statement = (nic
                        ? "Transfers both to and from " + Phrases.process(process)
                        : worst.from().process() == process
                                ? "Sends from " + Phrases.process(process) + " to " + Phrases.nodes(others)
                                : "Sends to " + Phrases.process(process))
                + " take " + Phrases.times(link.slowRatio) + " as long on the wire as the job's other links"
                + (confidence == Confidence.LOW ? "; the fault may be at either end, or in between." : ".");
        double unit = link.countsBytes() ? 1 << 20 : 1;
        var slowness = new Suspect.Slowness(
                Suspect.Cause.NETWORK,
                Math.round(delayPerCollective(worst)),
                link.slowRatio - 1,
                link.countsBytes() ? "wire time, µs per MiB" : "wire time, µs per step",
                unit * link.slowRatio * link.peerCost,
                unit * link.peerCost);
        boolean lasting = edges.stream().allMatch(edge -> edge.link().isRising())
                && link.measuredAt - since >= tick.thresholds().drainAfter;
        List<Evidence.SlowLink> quoted =
                edges.stream().limit(MAX_QUOTED).map(Edge::asEvidence).toList();
        return new Attribution(
                process,
                since,
                link.lostShare,
                slowness,
                nic && lasting && !edges.stream().allMatch(Edge::crossesBlocks) ? Action.DRAIN : Action.INVESTIGATE,
                confidence,
                statement,
                quoted);
    }

    private static double delayPerCollective(Edge edge) {
        WindowHistory slicer = edge.from().communicator().slicer;
        double pace = slicer == null ? Double.NaN : slicer.pace.since(edge.link().since);
        return Double.isNaN(pace) ? edge.link().stepDelay() : edge.link().lostShare * pace;
    }
}
