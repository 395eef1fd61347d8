package dev.laggard.agent;

/**
 * One message: a SOURCE line and whole lines after it.
 *
 * @param fileName where it belongs in a capture
 */
@SuppressWarnings("ArrayRecordComponent")
record OutgoingMessage(String workload, String scope, String fileName, byte[] body) {
    static final String NODE_FILE = "node.txt";
}
