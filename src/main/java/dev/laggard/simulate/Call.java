package dev.laggard.simulate;

import dev.laggard.telemetry.OperationName;

/**
 * One rank's side of an NCCL call, as it truly went. Times are seconds, and infinite for what never happens.
 *
 * @param bytes its size as NCCL states it
 * @param peer the other side of a send or a receive, or whom a collective sends to over the network; else -1
 * @param reached when the GPU came to it
 * @param firstSend when the rank could first send: in a tree, later than {@code reached}
 * @param sentBytes what the rank hands to the network in all; of a call that never ends, only a part
 * @param wireSeconds how long those bytes seemed to be on the wire
 */
record Call(
        Member member,
        OperationName name,
        Algorithm algorithm,
        long bytes,
        int peer,
        Route route,
        double enqueued,
        double reached,
        double firstSend,
        double end,
        long sentBytes,
        double wireSeconds) {

    /** The size of a network step. */
    static final long CHUNK_BYTES = 524_288;

    /** How this rank's part of a call travels. */
    enum Route {
        LOCAL,
        NETWORK,
        /** To another node's GPU on another rail, through the proxy of the process on that rail (PXN). */
        RELAYED
    }

    boolean sendsOverNetwork() {
        return route != Route.LOCAL && name != OperationName.RECV;
    }

    /** Whether it moves much, yet counts as small because so many ranks share it. */
    boolean hasSmallShares() {
        return bytes <= Reporting.SMALL_BYTES && sentBytes > bytes;
    }

    long steps() {
        long chunk = Math.min(CHUNK_BYTES, bytes);
        return (sentBytes + chunk - 1) / chunk;
    }

    /** The bytes posted by a time: a first chunk as soon as the rank can send, the rest as the transfer runs. */
    long postedBy(double time) {
        if (time < firstSend) {
            return 0;
        }
        if (time >= end || end == Double.POSITIVE_INFINITY) {
            return sentBytes;
        }
        long chunks = (long) (sentBytes * (1 - (end - time) / wireSeconds) / CHUNK_BYTES);
        return Math.min(sentBytes, Math.max(1, chunks) * CHUNK_BYTES);
    }

    /** Takes each rank's calls in the order of their enqueueing. */
    interface Sink {
        Sink NONE = (rank, call) -> {};

        void accept(int rank, Call call);
    }
}
