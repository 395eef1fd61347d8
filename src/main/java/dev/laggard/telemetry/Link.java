package dev.laggard.telemetry;

/**
 * One process's send steps to one peer, summed.
 *
 * @param ts the end of the period: a LINK line's {@code ts} plus its {@code dur}, or an operation's end
 * @param bytes 0 where the route does not tell
 * @param wireMicros time on the wire, without the wait for the receiver
 * @param waitMicros the wait for the receiver, or {@link #UNKNOWN_WAIT}
 */
public record Link(
        long ts,
        long durMicros,
        Form form,
        long comm,
        int rank,
        int peer,
        long steps,
        long bytes,
        long wireMicros,
        long waitMicros)
        implements Signal {
    public static final long UNKNOWN_WAIT = -1;

    public Link(
            long ts,
            long durMicros,
            Form form,
            long comm,
            int rank,
            int peer,
            long steps,
            long bytes,
            long wireMicros) {
        this(ts, durMicros, form, comm, rank, peer, steps, bytes, wireMicros, UNKNOWN_WAIT);
    }

    public enum Form {
        /** A LINK line. */
        WINDOW,
        /** The send steps inside one COLL or P2P record. */
        OPERATION,
        /** Totals since the process started, from an OpenTelemetry histogram. */
        CUMULATIVE
    }

    @Override
    public Type type() {
        return Type.LINK;
    }
}
