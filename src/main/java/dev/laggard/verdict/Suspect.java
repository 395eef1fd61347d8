package dev.laggard.verdict;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node that a finding names. Strings are empty when unknown.
 *
 * @param processes empty if only the node can be told
 * @param slowness only for a straggler, like {@code impact}
 * @param hardware what is abnormal on the node's GPUs, in words
 */
public record Suspect(
        String instance,
        String host,
        String zone,
        String block,
        String subBlock,
        List<Worker> processes,
        @Nullable Slowness slowness,
        Action action,
        Confidence confidence,
        List<String> hardware,
        @Nullable Impact impact) {

    public Suspect(
            String instance,
            String host,
            String zone,
            String block,
            String subBlock,
            List<Worker> processes,
            @Nullable Slowness slowness,
            Action action,
            Confidence confidence,
            List<String> hardware) {
        this(instance, host, zone, block, subBlock, processes, slowness, action, confidence, hardware, null);
    }

    /**
     * One straggler's part in its incident.
     *
     * @param start when this node became slow, in epoch microseconds
     * @param lostMicros its share of the job's lost time
     */
    public record Impact(long start, long lostMicros) {}

    /**
     * @param pid negative when unknown
     * @param rank the global rank if known, else the rank in the process's largest communicator; negative if it has none
     */
    public record Worker(long pid, int rank, String gpu, String pod, String namespace, String container) {}

    public enum Cause {
        COMPUTE,
        NETWORK
    }

    /**
     * @param latencyMicros the mean delay that the node adds to a collective
     * @param excess how far above its peers it is, as a fraction: 0.3 is 30% more work, 3 is four times the wire time
     * @param measure what {@code value} and {@code peerValue} are, with their unit
     */
    public record Slowness(
            Cause cause, long latencyMicros, double excess, String measure, double value, double peerValue) {}
}
