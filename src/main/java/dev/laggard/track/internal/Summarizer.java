package dev.laggard.track.internal;

import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Summary;
import java.util.List;

/**
 * Folds one process's operations on their node, just as a tracker would, and gives summaries to send in their place.
 * Called with each second's operations, it leads to the same digests. {@code NodeTracker.summarizer} makes one.
 */
public interface Summarizer {
    /** Says that records are missing before the next ones, so that the time between is not taken for work. */
    void skip();

    /**
     * @param ts when the last of them was written, by the node's clock
     * @param signals what else the decoder made of their lines
     * @param ignored how many lines of no use lay among them
     */
    Summary summarize(long ts, Operations operations, List<Signal> signals, long ignored);
}
