package dev.laggard.simulate;

/** The communicators that a rank may belong to, one of each. */
enum Group {
    WORLD,
    DATA,
    TENSOR,
    PIPELINE,
    /** Neighbouring replicas: a shard group, a context ring or a set of experts. */
    INNER,
    /** The ranks that have the same place in their inner groups. */
    OUTER,
    /** All ranks, for a thread beside the training loop. */
    MONITOR;

    static final int COUNT = values().length;

    int stride(Job job) {
        return switch (this) {
            case WORLD, MONITOR, TENSOR -> 1;
            case DATA, INNER -> job.tensor();
            case OUTER -> job.tensor() * job.inner();
            case PIPELINE -> job.ranksPerStage();
        };
    }

    int size(Job job) {
        return switch (this) {
            case WORLD, MONITOR -> job.ranks();
            case INNER -> job.inner();
            case OUTER -> job.replicas() / job.inner();
            case DATA -> job.replicas();
            case TENSOR -> job.tensor();
            case PIPELINE -> job.pipeline();
        };
    }

    /** The global rank's number inside its communicator. */
    int localRank(Job job, int rank) {
        return rank / stride(job) % size(job);
    }

    /** The global rank of the communicator's rank 0. */
    int first(Job job, int rank) {
        return rank - localRank(job, rank) * stride(job);
    }

    @SuppressWarnings("EnumOrdinal")
    int index() {
        return ordinal();
    }
}
