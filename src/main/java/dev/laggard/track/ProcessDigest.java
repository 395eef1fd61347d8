package dev.laggard.track;

import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Source;
import dev.laggard.track.internal.Timings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one process said in one second. Descriptions and usages come when they change and every few seconds besides.
 *
 * @param pid {@link Source#NO_PID} for lines about the node; lower for a process known only by its ranks
 * @param signals without repeats; every link is a window
 * @param activity null if no new operation came
 * @param marks no longer made or read; {@code timings} has taken their place
 * @param clockOffset the least time from a heartbeat's or a pulse's own timestamp to its arrival
 */
public record ProcessDigest(
        String scope,
        long pid,
        @Nullable Source description,
        List<Signal> signals,
        @Nullable Activity activity,
        List<Usage> usages,
        List<Mark> marks,
        long clockOffset,
        Timings timings) {

    public static final long UNKNOWN_OFFSET = Long.MAX_VALUE;

    public ProcessDigest(
            String scope,
            long pid,
            @Nullable Source description,
            List<Signal> signals,
            @Nullable Activity activity,
            List<Usage> usages,
            List<Mark> marks) {
        this(scope, pid, description, signals, activity, usages, marks, UNKNOWN_OFFSET, Timings.NONE);
    }

    /**
     * @param latest the last moment at which a record shows the process at work, by the node's clock
     * @param stepMicros the length of a training step, or 0 while unknown
     * @param reclaims whether CoMMA reclaims any of its operations
     * @param flushed whether the last of those were written before their timeout, as they are at a clean exit
     * @param communicators those that the new operations were in
     */
    public record Activity(
            long latest, long stepMicros, boolean reclaims, boolean flushed, List<CommunicatorActivity> communicators) {
        public Activity(long latest, long stepMicros, boolean reclaims, boolean flushed) {
            this(latest, stepMicros, reclaims, flushed, List.of());
        }
    }
}
