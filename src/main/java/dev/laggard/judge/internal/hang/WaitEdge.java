package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.CommunicatorRank;

/**
 * A wait-for edge: {@code ahead} has issued something that cannot finish until {@code behind} does too.
 *
 * @param waiters how many ranks of the communicator are ahead of {@code behind}; {@code ahead} stands for them all
 * @param operation the name of the counter that differs
 */
record WaitEdge(
        CommunicatorRank behind,
        CommunicatorRank ahead,
        int waiters,
        Unit unit,
        String operation,
        long aheadAt,
        long behindAt) {

    enum Unit {
        /** Sequence numbers of a collective. */
        CALLS,
        /** Bytes of sends and receives. */
        BYTES
    }

    /** Whether the one behind has enqueued more than the one ahead of some other collective. */
    boolean isMutual() {
        return unit == Unit.CALLS
                && behind.communicator().operations().stream()
                        .anyMatch(other -> behind.enqueued(other) > ahead.enqueued(other));
    }
}
