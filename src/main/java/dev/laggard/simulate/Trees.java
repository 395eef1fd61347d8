package dev.laggard.simulate;

import java.util.stream.IntStream;

/**
 * NCCL's two binary trees over a communicator's nodes, which are called places here. In the first, place 0 is the
 * root and the odd places are leaves. The second is its mirror image for an even count, and else it is shifted by one.
 */
final class Trees {
    private Trees() {}

    static int places(Job job, Group group, int rank) {
        return place(job, group, group.first(job, rank) + (group.size(job) - 1) * group.stride(job)) + 1;
    }

    private static int place(Job job, Group group, int rank) {
        return group.stride(job) >= job.gpusPerNode()
                ? group.localRank(job, rank)
                : job.node(rank) - job.node(group.first(job, rank));
    }

    /**
     * The first of the places that lie below place 0 in the second tree, and run to the last. For an even count it is
     * a leaf there, so there are none.
     */
    static int firstBelowPlaceZero(int places) {
        return places % 2 == 0 ? places : places - Integer.lowestOneBit(places - 1) + 1;
    }

    /** The global ranks on its rail at its node's parents and children. */
    static int[] peers(Job job, Group group, int rank) {
        int places = places(job, group, rank);
        int own = place(job, group, rank);
        IntStream second = places % 2 == 0
                ? neighbours(places - 1 - own, places).map(place -> places - 1 - place)
                : neighbours((own + places - 1) % places, places).map(place -> (place + 1) % places);
        return IntStream.concat(neighbours(own, places), second)
                .map(place -> onRail(job, group, rank, place))
                .toArray();
    }

    private static int onRail(Job job, Group group, int rank, int place) {
        int stride = group.stride(job);
        int perNode = Math.max(1, job.gpusPerNode() / stride);
        int local = group.localRank(job, rank) + (place - place(job, group, rank)) * perNode;
        int peer = group.first(job, rank) + Math.max(0, Math.min(group.size(job) - 1, local)) * stride;
        // Where nodes hold unequal numbers of members, the rail can miss the node.
        while (place(job, group, peer) != place) {
            peer += place(job, group, peer) < place ? stride : -stride;
        }
        return peer;
    }

    private static IntStream neighbours(int place, int places) {
        int reach = place == 0 ? places : Integer.lowestOneBit(place);
        IntStream children = IntStream.iterate(1, gap -> gap < reach, gap -> 2 * gap)
                .flatMap(gap -> IntStream.of(place - gap, place + gap))
                .filter(other -> other > 0 && other < places && parent(other, places) == place);
        return place == 0 ? children : IntStream.concat(IntStream.of(parent(place, places)), children);
    }

    private static int parent(int place, int places) {
        int bit = Integer.lowestOneBit(place);
        int above = (place - bit) | (2 * bit);
        return above < places ? above : place - bit;
    }
}
