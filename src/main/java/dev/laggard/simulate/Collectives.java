package dev.laggard.simulate;

import static dev.laggard.simulate.Timeline.later;

import dev.laggard.telemetry.OperationName;

/** Plays collectives. One starts when its last rank reaches it, and lasts as long as its slowest hop. */
final class Collectives {
    private static final double NEVER = Double.POSITIVE_INFINITY;
    /** When a transfer is cut off, ranks differ by fewer chunks than this in what they have posted. */
    private static final int MAX_CHUNKS_IN_FLIGHT = 8;

    private final Job job;
    private final Effects effects;
    private final Timeline timeline;
    private final Network network;
    private final Noise noise;
    private final StepCalls calls;
    private final boolean[] mismatched;
    private final double[] wire;
    private final double[] firstSend;
    private final int[] peer;
    /** Counts each communicator's large calls, by its first rank, so that a tree's links take turns in the records. */
    private final int[][] played;

    Collectives(Job job, Effects effects, Timeline timeline, Network network, Noise noise, StepCalls calls) {
        this.job = job;
        this.effects = effects;
        this.timeline = timeline;
        this.network = network;
        this.noise = noise;
        this.calls = calls;
        mismatched = new boolean[job.ranks()];
        wire = new double[job.ranks()];
        firstSend = new double[job.ranks()];
        peer = new int[job.ranks()];
        played = new int[Group.COUNT][job.ranks()];
    }

    /** Plays the call in the communicator whose first rank is {@code first}. */
    void meet(Item.Collective call, Member[] members, int first, double setUp) {
        int stride = call.group().stride(job);
        int limit = first + call.group().size(job) * stride;
        boolean large = call.moved() > Reporting.SMALL_BYTES;
        double met = 0;
        double deadline = members[first].spansNodes() ? effects.fabricHang() : NEVER;
        for (int rank = first; rank < limit; rank += stride) {
            met = later(met, strays(rank, large) ? NEVER : timeline.reached[rank]);
            deadline = Math.min(deadline, effects.death(rank));
        }
        Algorithm algorithm = algorithm(call, members[first], first, large);
        findFirstSends(algorithm, call.group(), members, first, limit);
        int turn = large ? played[call.group().index()][first]++ : 0;
        double transfer = 0;
        for (int rank = first; rank < limit; rank += stride) {
            transfer = later(transfer, send(rank, members[rank].peers(algorithm), turn, call.moved(), met));
        }
        double end = network.end(met + setUp, transfer, deadline);
        double done = met < deadline ? Math.min(1, (deadline - met) / transfer) : 0;
        for (int rank = first; rank < limit; rank += stride) {
            Member member = members[rank];
            boolean strays = strays(rank, large);
            mismatched[rank] |= strays;
            double spread = noise.uniform();
            timeline.end[rank] = end + spread * (10e-6 + 0.01 * transfer);
            if (calls.wants(timeline.cpu[rank])) {
                boolean networked = member.spansNodes() && (large || member.leadsNode());
                calls.add(
                        rank,
                        new Call(
                                member,
                                strays ? OperationName.REDUCE : call.name(),
                                algorithm,
                                call.bytes(),
                                peer[rank] < 0 ? -1 : members[peer[rank]].rank(),
                                networked ? Call.Route.NETWORK : Call.Route.LOCAL,
                                timeline.cpu[rank],
                                timeline.reached[rank],
                                firstSend[rank],
                                timeline.end[rank],
                                end == NEVER ? postedWhenStuck(call.moved(), done, spread) : call.moved(),
                                wire[rank]));
            }
        }
    }

    private boolean strays(int rank, boolean large) {
        return large && !mismatched[rank] && effects.mismatches(rank, timeline.cpu[rank]);
    }

    /** NCCL uses NVLS only for large calls of several GPUs a node. */
    private Algorithm algorithm(Item.Collective call, Member member, int first, boolean large) {
        Algorithm chosen = job.fabric().algorithm();
        if (call.name() != OperationName.ALL_REDUCE || !member.spansNodes()) {
            return Algorithm.RING;
        }
        boolean shareNode = job.node(first) == job.node(first + call.group().stride(job));
        return chosen == Algorithm.NVLS_TREE && !(large && shareNode) ? Algorithm.TREE : chosen;
    }

    /** In a tree, a node sends once its own ranks have arrived, and the first of an odd number also awaits a subtree. */
    private void findFirstSends(Algorithm algorithm, Group group, Member[] members, int first, int limit) {
        int stride = group.stride(job);
        if (algorithm == Algorithm.RING) {
            for (int rank = first; rank < limit; rank += stride) {
                firstSend[rank] = timeline.reached[rank];
            }
            return;
        }
        int place = Trees.places(job, group, first);
        int firstBelow = Trees.firstBelowPlaceZero(place);
        double subtree = 0;
        double node = 0;
        int nodeLimit = limit;
        for (int rank = limit - stride; rank >= first; rank -= stride) {
            node = later(node, timeline.reached[rank]);
            if (members[rank].leadsNode()) {
                place--;
                subtree = place >= firstBelow ? later(subtree, node) : subtree;
                for (int own = rank; own < nodeLimit; own += stride) {
                    firstSend[own] = place == 0 ? later(node, subtree) : node;
                }
                nodeLimit = rank;
                node = 0;
            }
        }
    }

    /** How long the rank needs to send to its slowest peer. It notes one peer, and the wire time to that one. */
    private double send(int rank, int[] peers, int turn, long bytes, double met) {
        if (peers.length == 0) {
            peer[rank] = -1;
            return bytes / Network.NVLINK_BYTES_PER_SECOND;
        }
        int noted = peers.length == 1 ? peers[0] : peers[Math.floorMod(turn, peers.length)];
        peer[rank] = noted;
        wire[rank] = network.measuredWire(rank, noted, bytes, met)
                + network.hiddenWait(firstSend[rank], timeline.reached[noted]);
        double seconds = 0;
        for (int to : peers) {
            seconds = later(seconds, network.seconds(rank, to, bytes, met));
        }
        return seconds;
    }

    /** A first chunk if the transfer never began, and else what it had done and a few chunks more. */
    private static long postedWhenStuck(long bytes, double done, double spread) {
        long chunks = done == 0 ? 0 : (long) (done * bytes / Call.CHUNK_BYTES + spread * MAX_CHUNKS_IN_FLIGHT);
        return Math.min(bytes, (chunks + 1) * Call.CHUNK_BYTES);
    }
}
