package dev.laggard.simulate;

import static dev.laggard.simulate.Timeline.later;
import static dev.laggard.telemetry.OperationName.RECV;
import static dev.laggard.telemetry.OperationName.SEND;

import dev.laggard.simulate.Call.Route;
import dev.laggard.telemetry.OperationName;

/** Plays sends and receives: between two pipeline stages, and among the ranks of an inner group. */
final class Transfers {
    private static final double NEVER = Double.POSITIVE_INFINITY;
    /** The calls of one NCCL group are enqueued within this long. */
    private static final double GROUP_SECONDS = 10e-6;

    private final Job job;
    private final Effects effects;
    private final Timeline timeline;
    private final Network network;
    private final Routing routing;
    private final StepCalls calls;
    /** By the sender's place in the inner group, and the receiver's. */
    private final long[][] bytes;

    private final double[][] wire;
    private final double[][] ends;
    /** By place: how long its NIC needs for all that it sends, and for all that it receives. */
    private final double[] sending;

    private final double[] receiving;

    Transfers(Job job, Effects effects, Timeline timeline, Network network, Routing routing, StepCalls calls) {
        this.job = job;
        this.effects = effects;
        this.timeline = timeline;
        this.network = network;
        this.routing = routing;
        this.calls = calls;
        int size = job.style() == Job.Style.HSDP ? 0 : job.inner();
        bytes = new long[size][size];
        wire = new double[size][size];
        ends = new double[size][size];
        sending = new double[size];
        receiving = new double[size];
    }

    /** Plays the item of {@code rank}, and its counterpart on {@code peer}. */
    void exchange(Item.Exchange item, Member[] members, int rank, int peer) {
        boolean networked = job.node(rank) != job.node(peer);
        long size = item.bytes();
        double met = later(timeline.reached[rank], timeline.reached[peer]);
        double there = networked ? wireSeconds(rank, peer, size, met) : 0;
        double back = networked ? wireSeconds(peer, rank, size, met) : 0;
        double seconds = networked
                ? later(
                        item.sends() ? network.seconds(rank, peer, size, met) : 0,
                        item.receives() ? network.seconds(peer, rank, size, met) : 0)
                : size / Network.NVLINK_BYTES_PER_SECOND;
        double end = network.end(met, seconds, deadline(rank, peer, networked));
        timeline.end[rank] = end;
        timeline.end[peer] = end + 5e-6;
        Route route = networked ? Route.NETWORK : Route.LOCAL;
        endExchange(members[rank], rank, job.stage(peer), item.sends(), item.receives(), size, route, there);
        endExchange(members[peer], peer, job.stage(rank), item.receives(), item.sends(), size, route, back);
    }

    private void endExchange(
            Member member, int rank, int peer, boolean sends, boolean receives, long size, Route route, double onWire) {
        if (sends) {
            report(member, rank, SEND, peer, size, route, 0, timeline.end[rank], onWire);
        }
        if (receives) {
            report(member, rank, RECV, peer, size, route, 0, timeline.end[rank], 0);
        }
    }

    private double wireSeconds(int from, int to, long size, double met) {
        return network.measuredWire(from, to, size, met)
                + network.hiddenWait(timeline.reached[from], timeline.reached[to]);
    }

    private double deadline(int rank, int peer, boolean networked) {
        double death = Math.min(effects.death(rank), effects.death(peer));
        return networked ? Math.min(death, effects.fabricHang()) : death;
    }

    /**
     * Plays the item in the inner group that starts at {@code first}. A send needs only its own two ranks. All of a
     * rank's transfers share its NIC, so they end together, and its kernel ends with the last.
     */
    void shuffle(Item.Shuffle item, Member[] members, int first) {
        int size = job.inner();
        for (int place = 0; place < size; place++) {
            sending[place] = 0;
            receiving[place] = 0;
            timeline.end[rank(first, place)] = timeline.reached[rank(first, place)];
        }
        for (int from = 0; from < size; from++) {
            for (int to = 0; to < size; to++) {
                bytes[from][to] = from == to ? 0 : size(item, first, from, to);
                if (bytes[from][to] > 0 && !sameNode(rank(first, from), rank(first, to))) {
                    loadNics(first, from, to);
                }
            }
        }
        for (int from = 0; from < size; from++) {
            for (int to = 0; to < size; to++) {
                if (bytes[from][to] > 0) {
                    deliver(first, from, to);
                }
            }
        }
        boolean recorded = item.pattern() == Item.Pattern.RING || !job.model().hiddenAllToAll();
        for (int place = 0; recorded && place < size; place++) {
            reportShuffle(members[rank(first, place)], first, place);
        }
    }

    private int rank(int first, int place) {
        return first + place * job.tensor();
    }

    private boolean sameNode(int rank, int peer) {
        return job.node(rank) == job.node(peer);
    }

    private long size(Item.Shuffle item, int first, int from, int to) {
        return switch (item.pattern()) {
            case RING -> to == (from + 1) % job.inner() ? item.bytes() : 0;
            case DISPATCH -> 1 + (long) (item.bytes() * routing.share(item.layer(), rank(first, from), to));
            case COMBINE -> 1 + (long) (item.bytes() * routing.share(item.layer(), rank(first, to), from));
        };
    }

    private void loadNics(int first, int from, int to) {
        int sender = rank(first, from);
        int receiver = rank(first, to);
        double met = later(timeline.reached[sender], timeline.reached[receiver]);
        double seconds = network.seconds(sender, receiver, bytes[from][to], met);
        wire[from][to] = wireSeconds(sender, receiver, bytes[from][to], met);
        sending[from] += seconds;
        receiving[to] += seconds;
    }

    private void deliver(int first, int from, int to) {
        int sender = rank(first, from);
        int receiver = rank(first, to);
        boolean networked = !sameNode(sender, receiver);
        double sent = timeline.reached[sender];
        double awaited = timeline.reached[receiver];
        double met = later(sent, awaited);
        double seconds = bytes[from][to] / Network.NVLINK_BYTES_PER_SECOND;
        if (networked && met != NEVER) {
            seconds = later(sent + sending[from], awaited + receiving[to]) - met;
        }
        double end = network.end(met, seconds, deadline(sender, receiver, networked));
        ends[from][to] = end;
        timeline.end[sender] = later(timeline.end[sender], end);
        timeline.end[receiver] = later(timeline.end[receiver], end);
    }

    private void reportShuffle(Member member, int first, int own) {
        int rank = rank(first, own);
        for (int other = 0; other < job.inner(); other++) {
            int peer = rank(first, other);
            Route in = sameNode(rank, peer) ? Route.LOCAL : Route.NETWORK;
            Route out = in == Route.NETWORK && (peer - rank) % job.gpusPerNode() != 0 ? Route.RELAYED : in;
            double early = GROUP_SECONDS * (job.inner() - 1 - other) / job.inner();
            if (bytes[own][other] > 0) {
                report(member, rank, SEND, other, bytes[own][other], out, early, ends[own][other], wire[own][other]);
            }
            if (bytes[other][own] > 0) {
                report(member, rank, RECV, other, bytes[other][own], in, early, ends[other][own], 0);
            }
        }
    }

    private void report(
            Member member,
            int rank,
            OperationName name,
            int peer,
            long size,
            Route route,
            double early,
            double end,
            double onWire) {
        if (calls.wants(timeline.cpu[rank])) {
            double reached = timeline.reached[rank];
            long sent = end == NEVER ? Math.min(size, Call.CHUNK_BYTES) : size;
            double enqueued = timeline.cpu[rank] - early;
            calls.add(
                    rank,
                    new Call(
                            member,
                            name,
                            Algorithm.RING,
                            size,
                            peer,
                            route,
                            enqueued,
                            reached,
                            reached,
                            end,
                            sent,
                            onWire));
        }
    }
}
