package dev.laggard.simulate;

import java.util.Arrays;
import java.util.List;

/** How long transfers take. Communicators do not compete for a link. */
final class Network {
    static final double LATENCY_SECONDS = 50e-6;
    static final double NVLINK_BYTES_PER_SECOND = 180e9;
    /** What a 200 Gb/s NIC gives. */
    private static final double BYTES_PER_SECOND = 22e9;
    /** The part of a healthy transfer that is spent on the wire, and that a network fault stretches. */
    private static final double WIRE_SHARE = 0.7;

    private static final double NEVER = Double.POSITIVE_INFINITY;

    private final Job job;
    private final Effects effects;
    private final Noise noise;
    private final double[] nicSpeed;

    Network(Job job, Effects effects, Noise noise) {
        this.job = job;
        this.effects = effects;
        this.noise = noise;
        nicSpeed = new double[job.ranks()];
        Arrays.setAll(nicSpeed, rank -> noise.factor(0.04));
    }

    /** The rank at the far end of a slow link from {@code rank}, or -1 if it sends nothing large over the network. */
    static int linkPeer(Job job, int rank) {
        Algorithm allReduce = job.fabric().algorithm();
        boolean allReduces = job.style() == Job.Style.DDP || job.style().routes();
        Algorithm gradients = allReduces && !job.model().allToAllOnly() ? allReduce : Algorithm.RING;
        List<int[]> choices = job.style() == Job.Style.HSDP
                ? List.of(peers(job, Group.OUTER, rank, allReduce), peers(job, Group.INNER, rank, Algorithm.RING))
                : List.of(
                        peers(job, job.model().allToAllOnly() ? Group.INNER : Group.DATA, rank, gradients),
                        peers(job, Group.TENSOR, rank, allReduce));
        for (int[] peers : choices) {
            if (peers.length > 0) {
                return peers[0];
            }
        }
        for (int peer : new int[] {rank + job.ranksPerStage(), rank - job.ranksPerStage()}) {
            if (peer >= 0 && peer < job.ranks() && job.node(peer) != job.node(rank)) {
                return peer;
            }
        }
        return -1;
    }

    private static int[] peers(Job job, Group group, int rank, Algorithm algorithm) {
        return Member.of(job, group, rank, 0).peers(algorithm);
    }

    /** How long the bytes take from one node to another. */
    double seconds(int from, int to, long bytes, double time) {
        return onWire(from, to, bytes, time) + (1 - WIRE_SHARE) * healthy(from, bytes);
    }

    /** The part of that on the wire, as CoMMA would measure it. */
    double measuredWire(int from, int to, long bytes, double time) {
        return onWire(from, to, bytes, time) * noise.factor(0.1);
    }

    /** Sockets take a send at once, so the wait for a receiver that comes later seems to be spent on the wire. */
    double hiddenWait(double sent, double receiverArrives) {
        return job.fabric().sockets() && receiverArrives > sent ? receiverArrives - sent : 0;
    }

    private double onWire(int from, int to, long bytes, double time) {
        return WIRE_SHARE * healthy(from, bytes) * effects.wireFactor(from, to, time);
    }

    private double healthy(int from, long bytes) {
        return bytes / BYTES_PER_SECOND * nicSpeed[from];
    }

    /** When a transfer ends: never, unless that is before the deadline. */
    double end(double met, double seconds, double deadline) {
        double end = met + LATENCY_SECONDS + seconds * noise.factor(0.03);
        return end < deadline ? end : NEVER;
    }
}
