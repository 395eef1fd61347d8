package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.LinkState;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which end of each slow link is at fault.
 *
 * <p>A process that is slow both in and out has a slow NIC, and its neighbours are innocent. A link that is slow one way
 * is held against its sender, or against its receiver if several nodes are slow to reach it. Nobody is named if slow
 * links have no node in common, as those through one uplink have not. A link stays with the end that it was first held
 * against, or the neighbours would be blamed as a NIC's links recover one by one.
 */
final class SlowLinkRule {
    /** A slow NIC has at least this part of its links slow; the rest may not have reported yet. */
    private static final double NIC_SHARE = 0.75;
    /** A link is given up as unplaced after this long, or four of its windows, without a sign of which end is slow. */
    private static final long PLACING_TIMEOUT = 30 * SECOND;

    private static final int PLACING_WINDOWS = 4;
    /** @param unplaced slow, with nothing to tell the two ends apart */
    record Outcome(List<SlowNode.Case> cases, List<Evidence.SlowLink> unplaced) {}

    private record Ends(List<LinkEdge> in, List<LinkEdge> out) {
        boolean looksLikeSlowNic() {
            return in.stream().anyMatch(edge -> edge.link().isSlow())
                    && out.stream().anyMatch(edge -> edge.link().isSlow())
                    && all().filter(edge -> edge.link().isRising()).count() >= NIC_SHARE * busyLinks();
        }

        boolean isMostlyRising() {
            return 2 * all().filter(edge -> edge.link().isRising()).count() > busyLinks();
        }

        /** One that carries next to nothing takes the network's latency, however slow the NIC. */
        private long busyLinks() {
            return all().filter(edge -> edge.link().isRising() || !edge.link().isNearlyIdle())
                    .count();
        }

        Stream<LinkEdge> all() {
            return Stream.concat(in.stream(), out.stream());
        }
    }

    private final TrainingJob job;
    private final Tick tick;
    private final List<LinkEdge> edges = new ArrayList<>();
    private final Map<TrainingProcess, Ends> ends = new HashMap<>();

    /** Null unless the links are TCP sockets. */
    private @Nullable SocketLinks sockets;

    SlowLinkRule(TrainingJob job, Tick tick) {
        this.job = job;
        this.tick = tick;
    }

    Outcome evaluate() {
        if (!job.stragglers().links().anySlow()) {
            return new Outcome(List.of(), List.of());
        }
        collectEdges();
        List<LinkEdge> slow =
                edges.stream().filter(edge -> edge.link().isSlow()).toList();
        List<LinkEdge> rising =
                edges.stream().filter(edge -> edge.link().isRising()).toList();
        boolean isOverSockets = LinkEdge.areOverSockets(edges);
        sockets = isOverSockets ? new SocketLinks(job, tick.thresholds(), rising) : null;
        SlowNode.Case socketNic = isOverSockets ? socketNic() : null;
        if (socketNic != null) {
            return new Outcome(List.of(socketNic), List.of());
        }
        if (sockets != null && !sockets.mayBeAtFault()) {
            return new Outcome(List.of(), List.of());
        }
        slow.forEach(this::placeOnNic);
        List<LinkEdge> oneWay = rising.stream()
                .filter(edge -> !edge.link().isBlamedOnNic())
                .filter(edge -> !isSlowNic(edge.sender()) && !isSlowNic(edge.receiver()))
                .toList();
        if (LinkEdge.haveANodeInCommon(oneWay)) {
            slow.stream().filter(edge -> !edge.link().isBlamed()).forEach(this::placeOneWay);
        }
        List<Evidence.SlowLink> unplaced = slow.stream()
                .filter(edge -> !isOverSockets && !edge.link().isBlamed() && isOverdue(edge.link()))
                .map(LinkEdge::asEvidence)
                .toList();
        // The links through an uplink report one by one, and for a moment can all seem to be one NIC's.
        boolean mostAreUnplaced =
                !isOverSockets && 2 * oneWay.size() > rising.size() && !LinkEdge.haveANodeInCommon(oneWay);
        List<SlowNode.Case> cases = cases(slow.stream()
                .filter(edge -> !mostAreUnplaced || isKnown(edge.blamed().node()))
                .toList());
        // A fault that most nodes have is not a node's fault.
        return 2 * cases.size() > job.nodeCount()
                ? new Outcome(
                        List.of(),
                        isOverSockets
                                ? List.of()
                                : slow.stream().map(LinkEdge::asEvidence).toList())
                : new Outcome(cases, unplaced);
    }

    private SlowNode.@Nullable Case socketNic() {
        TrainingProcess process = SocketNics.slowNic(edges, this::isKnown);
        if (process == null) {
            return null;
        }
        SlowNode.Case suspect = LinkText.socketNic(process, ends(process).out());
        // Noise can leave one rank between two late ones for long, so the job must have clearly lost time in its calls.
        boolean hasLoss = isKnown(process.node()) || SocketLinks.lostTimeInCalls(job, tick.thresholds(), process);
        return hasLoss && costsTime(suspect) ? suspect : null;
    }

    private void collectEdges() {
        for (LinkEdge edge : LinkEdge.allOf(job)) {
            if (!job.slowSwitches().explains(edge.from().node(), edge.to().node())) {
                edges.add(edge);
                ends(edge.sender()).out().add(edge);
                ends(edge.receiver()).in().add(edge);
            }
        }
    }

    private Ends ends(TrainingProcess process) {
        return ends.computeIfAbsent(process, key -> new Ends(new ArrayList<>(), new ArrayList<>()));
    }

    private void placeOnNic(LinkEdge edge) {
        if (!edge.link().isBlamedOnNic()) {
            Stream.of(edge.sender(), edge.receiver())
                    .filter(this::isSlowNic)
                    .findFirst()
                    .ifPresent(process -> edge.link().blame(process, true));
        }
    }

    /**
     * In a ring A-B-C with bad NICs at A and C, both of B's links are slow too. So a NIC is blamed only if one of its slow
     * links leads to a peer that also has a healthy link.
     */
    private boolean isSlowNic(TrainingProcess process) {
        return ends(process).looksLikeSlowNic()
                && !isOneOfItsPeersVictims(process)
                && !isQuickWithAnotherSuspect(process)
                && ends(process)
                        .all()
                        .filter(edge -> edge.link().isSlow())
                        .map(edge -> ends(edge.otherEnd(process)))
                        .anyMatch(peer -> !peer.looksLikeSlowNic()
                                && peer.all().anyMatch(edge -> !edge.link().isRising()));
    }

    /** Nodes behind one slow uplink are slow with most others, but not with each other, as their NICs would be. */
    private boolean isQuickWithAnotherSuspect(TrainingProcess process) {
        return ends(process)
                .all()
                .filter(edge -> !edge.link().isRising() && !edge.link().isNearlyIdle())
                .anyMatch(edge -> ends(edge.otherEnd(process)).isMostlyRising());
    }

    /** Whether all its slow links are with one peer, which is a known suspect or slow with some third node too. */
    private boolean isOneOfItsPeersVictims(TrainingProcess process) {
        List<TrainingProcess> peers = slowPeers(process);
        return peers.size() == 1
                && ((isKnown(peers.get(0).node()) && !isKnown(process.node()))
                        || slowPeers(peers.get(0)).stream().anyMatch(third -> third.node() != process.node()));
    }

    private List<TrainingProcess> slowPeers(TrainingProcess process) {
        return ends(process)
                .all()
                .filter(edge -> edge.link().isRising())
                .map(edge -> edge.otherEnd(process))
                .distinct()
                .toList();
    }

    private void placeOneWay(LinkEdge edge) {
        if (isKnown(edge.to().node())) {
            // The links of a NIC that flaps need not be slow in the same windows.
            edge.link().blame(edge.receiver(), false);
            return;
        }
        Ends receiver = ends(edge.receiver());
        // The receiver's own links report at other moments, and may be about to show that it is the slow one.
        long firstSeen = edge.link().since() + edge.link().window();
        boolean receiverSendsWell = receiver.out().stream().map(LinkEdge::link).noneMatch(LinkState::isRising)
                && receiver.out().stream()
                        .map(LinkEdge::link)
                        .anyMatch(out -> out.measuredAt() - out.window() / 2 >= firstSeen);
        if (receiverSendsWell) {
            long senders = receiver.in().stream()
                    .filter(in -> in.link().isRising())
                    .map(in -> in.from().node())
                    .distinct()
                    .count();
            if (senders > 1) {
                edge.link().blame(edge.receiver(), false);
            } else if (edge.isLasting() || isKnown(edge.from().node())) {
                // A receiver whose NIC flaps can send well in between.
                edge.link().blame(edge.sender(), false);
            }
        }
    }

    private boolean isKnown(Node node) {
        return job.stragglers().slowNode(node.instance(), Suspect.Cause.NETWORK) != null;
    }

    private boolean isOverdue(LinkState link) {
        return tick.now() - link.since() > Math.max(PLACING_TIMEOUT, PLACING_WINDOWS * link.window());
    }

    private List<SlowNode.Case> cases(List<LinkEdge> slow) {
        Map<Node, List<LinkEdge>> byNode = new LinkedHashMap<>();
        for (LinkEdge edge : slow) {
            if (edge.link().isBlamed()) {
                byNode.computeIfAbsent(edge.blamed().node(), node -> new ArrayList<>())
                        .add(edge);
            }
        }
        return byNode.values().stream()
                .filter(its -> sockets == null
                        || sockets.areEnough(its)
                        || isKnown(its.get(0).blamed().node()))
                .map(its -> LinkText.slowLinks(
                        its,
                        deservesDrain(its) && !sharesASwitch(its.get(0).blamed().node(), byNode.keySet())))
                .filter(suspect -> sockets != null || costsTime(suspect))
                .toList();
    }

    /** Nodes that are slow at once under one switch may be its victims, even if others under it are well. */
    private static boolean sharesASwitch(Node node, Set<Node> slow) {
        return node.place().isKnown()
                && slow.stream()
                        .anyMatch(other -> other != node && other.place().equals(node.place()));
    }

    private boolean deservesDrain(List<LinkEdge> its) {
        return sockets == null
                && !its.stream().allMatch(LinkEdge::crossesBlocks)
                && its.stream()
                        .map(LinkEdge::link)
                        .anyMatch(link -> link.isBlamedOnNic()
                                && link.lastSlowAt() - link.since() >= tick.thresholds().drainAfter);
    }

    /** A transfer that compute hides costs nothing, however slow. */
    private boolean costsTime(SlowNode.Case suspect) {
        PaceCheck pace = new PaceCheck(job, tick.thresholds());
        if (job.stragglers().slowNode(suspect.suspect().instance(), Suspect.Cause.NETWORK) != null) {
            return true;
        }

        if (pace.isSlowAnyway() && pace.before(suspect.since()) != null) {
            return pace.slowedAt(suspect.since());
        }
        return new CostTest(job, tick.thresholds()).passesForLinks(suspect.since(), suspect.share());
    }
}
