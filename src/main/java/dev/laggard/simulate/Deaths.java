package dev.laggard.simulate;

import java.util.Arrays;

/** When each process of an attempt goes, other than by ending its work, and what its launcher then does to the rest. */
final class Deaths {
    private final Job job;
    private final long seed;
    private final double[] times;
    private final boolean[] aborts;
    private double first;

    Deaths(Attempt attempt) {
        job = attempt.job();
        seed = attempt.seed();
        times = new double[job.ranks()];
        aborts = new boolean[job.ranks()];
        first = attempt.end() - Attempt.TEARDOWN_SECONDS;
        Arrays.fill(times, first);
        for (Fault fault : attempt.faults()) {
            for (int rank = 0; rank < times.length; rank++) {
                if (fault.covers(job, rank)) {
                    suffer(fault, rank);
                }
            }
        }
    }

    private void suffer(Fault fault, int rank) {
        switch (fault.type()) {
            case CRASH -> fail(rank, fault.at(), false);
            case NODE_LOSS, KILL -> die(rank, fault.at(), false);
            case CANCEL -> die(rank, fault.at() + turn(rank) * fault.amount(), false);
            case ABORT -> die(rank, fault.at() + 0.5 + 2.5 * turn(rank), true);
            default -> {}
        }
    }

    /** From 0 to 1: how late the process goes when all do. Those of a node go close together. */
    private double turn(int rank) {
        return 0.8 * new Noise(seed, "node leaves", job.node(rank)).uniform()
                + 0.2 * new Noise(seed, "process leaves", rank).uniform();
    }

    /** The process exits with an error, which its launcher sees. */
    void fail(int rank, double time, boolean aborting) {
        if (time >= times[rank]) {
            return;
        }
        die(rank, time, aborting);
        for (int other = 0; other < times.length; other++) {
            if (job.habits().torchrun() && job.node(other) == job.node(rank)) {
                die(other, time + 1 + 4 * turn(other), false);
            }
            if (job.habits().killOnBadExit()) {
                die(other, time + 1 + 8 * turn(other), false);
            }
        }
    }

    private void die(int rank, double time, boolean aborting) {
        if (time < times[rank]) {
            times[rank] = time;
            aborts[rank] = aborting;
            first = Math.min(first, time);
        }
    }

    double time(int rank) {
        return times[rank];
    }

    /** Whether it aborts its communicators on the way, which CoMMA sees as closing them. */
    boolean aborts(int rank) {
        return aborts[rank];
    }

    double first() {
        return first;
    }
}
