package dev.laggard.track;

import dev.laggard.telemetry.OperationName;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One process's running totals in one communicator; {@link Usage} and {@link Mark} say what they mean. */
final class CommunicatorTotals {
    // Enough to tell a pipeline from all-to-all.
    private static final int MOST_PEERS = 8;

    long comm;
    int rank;
    long lastHeard;
    long timed;
    long proxied;
    long untimed;
    long sends;
    long timedReceives;
    long queued;
    long inside;

    final RecordedCalls calls = new RecordedCalls();
    private final TreeSet<Integer> sendPeers = new TreeSet<>();
    private final @Nullable Sequence[] sequences = new Sequence[OperationName.SEND.code()];

    Sequence sequence(OperationName collective) {
        Sequence sequence = sequences[collective.code()];
        if (sequence == null) {
            sequence = new Sequence();
            sequences[collective.code()] = sequence;
        }
        return sequence;
    }

    /** Says whether the peer is new. */
    boolean addSend(int peer) {
        sends++;
        return sendPeers.size() < MOST_PEERS && sendPeers.add(peer);
    }

    Usage usage() {
        return new Usage(comm, rank, timed, proxied, untimed, sends, timedReceives, List.copyOf(sendPeers));
    }
}
