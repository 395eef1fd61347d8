package dev.laggard.decode;

/** The most that the decoder accepts. Each is far above real use, and keeps heap, state and sums bounded. */
public final class Limits {
    public static final int LINE_BYTES = 8 << 20;
    public static final int MESSAGE_BYTES = 16 << 20;
    public static final int DECOMPRESSED_BYTES = 64 << 20;
    public static final int NESTING = 32;

    static final int OTLP_RESOURCE_BYTES = 2 << 20;
    static final int TOKENS = 1 << 20;
    static final int REJECTED_LINES = 1_000;
    static final int NAME_CHARS = 256;
    static final int VALUE_CHARS = 1_024;
    static final int LABELS = 64;
    static final int COMMUNICATORS = 4_096;
    static final int OPERATION_NAMES = 64;
    static final int PEERS_OF_OPERATION = 1_024;
    static final int PEERS_OF_COMMUNICATOR = 16_384;
    static final int PIDS = 16_384;
    static final int GPUS = 256;
    static final int PORTS = 256;
    static final int READINGS = 128;

    /** The heap that one message's batches may take. The largest message of operations takes a quarter of it. */
    static final int DECODED_BYTES = 64 << 20;

    /** A longer run of lines is cut into several batches. The agent's messages are shorter. */
    static final int BATCH_BYTES = 1 << 20;

    private Limits() {}

    static void require(int count, int limit, String what) {
        if (count > limit) {
            throw new Rejection("more than " + limit + " " + what);
        }
    }

    static String mebibytes(int bytes) {
        return (bytes >> 20) + " MiB";
    }
}
