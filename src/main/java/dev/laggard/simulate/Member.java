package dev.laggard.simulate;

/**
 * A rank's place in one communicator.
 *
 * @param rank local to the communicator
 * @param ring the global rank on another node that it sends to in a ring; none if the communicator lies within a node
 * @param tree the same for trees, where there are up to six, with repeats
 * @param leadsNode whether it is its node's first member: the only one to touch the network for a small message
 */
@SuppressWarnings("ArrayRecordComponent")
record Member(Group group, long comm, String commText, int rank, int[] ring, int[] tree, boolean leadsNode) {

    static Member of(Job job, Group group, int rank, long seed) {
        int size = group.size(job);
        int stride = group.stride(job);
        int first = group.first(job, rank);
        int local = group.localRank(job, rank);
        int node = job.node(rank);
        int[] ring = {};
        int[] tree = {};
        if (job.node(first) != job.node(first + (size - 1) * stride)) {
            // Each GPU has its own rail, which leads to the same place on the next node.
            int next = (local + Math.max(1, job.gpusPerNode() / stride)) % size;
            while (job.node(first + next * stride) == node) {
                next = (next + 1) % size;
            }
            ring = new int[] {first + next * stride};
            tree = job.fabric().algorithm() == Algorithm.RING ? ring : Trees.peers(job, group, rank);
        }
        long comm = new Noise(seed, group.name(), first).bits();
        String hex = Long.toHexString(comm);
        return new Member(
                group,
                comm,
                "0x" + "0".repeat(16 - hex.length()) + hex,
                local,
                ring,
                tree,
                local == 0 || job.node(rank - stride) != node);
    }

    boolean spansNodes() {
        return ring.length > 0;
    }

    int[] peers(Algorithm algorithm) {
        return algorithm == Algorithm.RING ? ring : tree;
    }
}
