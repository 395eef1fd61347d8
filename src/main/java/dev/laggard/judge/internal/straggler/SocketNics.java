package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.LinkState;
import dev.laggard.judge.internal.model.NicFloor;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.Quantiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds a slow NIC over TCP sockets, where a link's wire time includes waiting for its receiver. Waiting only adds to it,
 * so each process is judged by its quickest links, against the job's quickest.
 */
final class SocketNics {
    /** This part of a job's links is taken to wait for nobody. */
    private static final double QUICKEST = 0.1;

    /** Links that one slow NIC holds back are within this factor of its quickest. */
    private static final double ALIKE = 1.5;

    private record Rated(LinkState link, double ratio) {
        Rated quicker(Rated other) {
            return other.ratio < ratio ? other : this;
        }
    }

    private SocketNics() {}

    /** Updates the {@link NicFloor} of each process whose links were measured after that time. Says whether any is rising. */
    static boolean measure(TrainingJob job, long after) {
        List<LinkEdge> all = LinkEdge.allOf(job);
        if (!LinkEdge.areOverSockets(all)) {
            return false;
        }
        Map<TrainingProcess, Rated> in = new HashMap<>();
        Map<TrainingProcess, Rated> out = new HashMap<>();
        Map<Integer, List<LinkEdge>> bySize = all.stream()
                .filter(edge -> !edge.link().isNearlyIdle())
                .collect(Collectors.groupingBy(edge -> edge.link().sizeClass(), TreeMap::new, Collectors.toList()));
        // Among few links, even the quickest may wait.
        bySize.values().removeIf(edges -> edges.size() < job.nodeCount());
        for (List<LinkEdge> edges : bySize.values()) {
            double quickest =
                    Quantiles.sampled(edges, edge -> edge.link().cost()).quantile(QUICKEST);
            for (LinkEdge edge : edges) {
                Rated rated = new Rated(edge.link(), edge.link().cost() / quickest);
                in.merge(edge.receiver(), rated, Rated::quicker);
                out.merge(edge.sender(), rated, Rated::quicker);
            }
        }
        out.forEach((process, sent) -> {
            Rated received = in.get(process);
            if (received != null && sent.link().measuredAt() > after) {
                floor(process).add(received.ratio(), sent.ratio(), sent.link());
            }
        });
        return out.keySet().stream().anyMatch(process -> floor(process).isRising());
    }

    /** The process whose NIC is slow, if there is just one. Noise that makes ranks late at random raises many floors. */
    static @Nullable TrainingProcess slowNic(List<LinkEdge> edges, Predicate<Node> isKnown) {
        List<LinkEdge> ofRising = edges.stream()
                .filter(edge -> floor(edge.sender()).isRising()
                        || floor(edge.receiver()).isRising())
                .toList();
        return ofRising.stream()
                .map(LinkEdge::sender)
                .distinct()
                .filter(suspect -> floor(suspect).isRising())
                .filter(suspect -> isKnown.test(suspect.node())
                        || (floor(suspect).isSlow()
                                && ofRising.stream().allMatch(edge -> edge.touches(suspect))
                                && hasSeveralPeers(suspect, edges)))
                .findFirst()
                .orElse(null);
    }

    /** Between just two nodes, nothing tells at which end a slow NIC is. Far slower links show only waiting. */
    private static boolean hasSeveralPeers(TrainingProcess process, List<LinkEdge> edges) {
        return TrainingJob.countNodes(edges.stream()
                        .filter(edge -> edge.touches(process)
                                && edge.link().cost() <= ALIKE * floor(process).cost())
                        .map(edge -> edge.otherEnd(process))
                        .toList())
                > 1;
    }

    static NicFloor floor(TrainingProcess process) {
        return process.linkMemory().floor();
    }
}
