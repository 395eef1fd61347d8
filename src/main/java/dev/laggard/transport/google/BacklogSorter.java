package dev.laggard.transport.google;

import com.google.protobuf.util.Timestamps;
import com.google.pubsub.v1.PubsubMessage;
import dev.laggard.settings.Durations;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Puts a backlog back in the order of publishing, since an old heartbeat that follows a process's last would bring it
 * back to life. Messages wait only while earlier ones may still come, and only within limits of time and memory.
 */
public final class BacklogSorter {
    private static final long USUAL_DISORDER = 2 * Durations.SECOND;

    private record Waiting(long published, long serial, long received, PubsubMessage message) {}

    /**
     * A message whose wait is over.
     *
     * @param arrival the present; or, if it is still out of order, when it was published, which makes it late input
     */
    public record Taken(PubsubMessage message, long arrival) {}

    private final long longestWait;
    private final long maxBytes;
    private final PriorityQueue<Waiting> byPublishing =
            new PriorityQueue<>(Comparator.comparingLong(Waiting::published).thenComparingLong(Waiting::serial));
    private final Map<Long, Waiting> byReceipt = new LinkedHashMap<>();
    private long serial;
    private long bytes;
    private long latestTaken;

    public BacklogSorter(long longestWaitMicros, long maxBytes) {
        this.longestWait = longestWaitMicros;
        this.maxBytes = maxBytes;
    }

    public void add(PubsubMessage message, long now) {
        Waiting waiting = new Waiting(Timestamps.toMicros(message.getPublishTime()), serial++, now, message);
        byPublishing.add(waiting);
        byReceipt.put(waiting.serial(), waiting);
        bytes += message.getSerializedSize();
    }

    /** All messages if no earlier ones are expected; else the earliest, until the rest are within the limits. */
    public List<Taken> take(long now, boolean expectEarlier) {
        List<Taken> taken = new ArrayList<>();
        while (!byReceipt.isEmpty() && (!expectEarlier || isOverLimit(now))) {
            Waiting earliest = byPublishing.remove();
            byReceipt.remove(earliest.serial());
            bytes -= earliest.message().getSerializedSize();
            boolean overtaken = latestTaken - earliest.published() > USUAL_DISORDER;
            latestTaken = Math.max(latestTaken, earliest.published());
            taken.add(new Taken(earliest.message(), overtaken ? Math.min(now, earliest.published()) : now));
        }
        return taken;
    }

    private boolean isOverLimit(long now) {
        return bytes > maxBytes || now - byReceipt.values().iterator().next().received() >= longestWait;
    }
}
