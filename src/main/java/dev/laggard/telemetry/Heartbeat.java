package dev.laggard.telemetry;

import java.util.List;
import java.util.Map;

/**
 * A process's sign of life, with how far it has got in each communicator.
 *
 * @param reportsCloses false where the route cannot tell a clean exit from a kill, as with OpenTelemetry
 */
public record Heartbeat(long ts, List<Active> active, List<Closed> closed, boolean reportsCloses) implements Signal {
    /** The rank of a communicator that has issued nothing yet. */
    public static final int NO_RANK = -1;

    /**
     * @param enqueued the last enqueued {@code seq_num} by operation name, in CoMMA's spelling ({@code all_reduce})
     * @param netBytes {@code coll_net_bytes["total"]}, or 0
     * @param sentBytes issued point-to-point bytes by peer; often empty, like {@code receivedBytes}
     * @param lastSizes the bytes of the last enqueued call by operation name; often empty
     */
    public record Active(
            long comm,
            int rank,
            Map<String, Long> enqueued,
            long netBytes,
            Map<Integer, Long> sentBytes,
            Map<Integer, Long> receivedBytes,
            Map<String, Long> lastSizes) {

        public Active(
                long comm,
                int rank,
                Map<String, Long> enqueued,
                long netBytes,
                Map<Integer, Long> sentBytes,
                Map<Integer, Long> receivedBytes) {
            this(comm, rank, enqueued, netBytes, sentBytes, receivedBytes, Map.of());
        }

        public static Active of(long comm, int rank, Map<String, Long> enqueued) {
            return new Active(comm, rank, enqueued, 0, Map.of(), Map.of());
        }
    }

    public record Closed(long comm, int rank) {}

    @Override
    public Type type() {
        return Type.HEARTBEAT;
    }
}
