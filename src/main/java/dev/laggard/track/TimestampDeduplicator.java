package dev.laggard.track;

/** Tells new timestamps from repeated ones, and follows a clock that was set back. */
final class TimestampDeduplicator {
    private long latest;
    private long refused = Long.MAX_VALUE;

    /** What is {@code late} was overtaken on its way, so its being old says nothing of the sender's clock. */
    boolean accept(long ts, boolean late) {
        if (late && ts <= latest) {
            return false;
        }
        // Two old times in rising order are taken for a clock that stepped back: refusing more would look like silence.
        boolean accepted = ts > latest || (ts > refused && ts < latest);
        refused = accepted ? Long.MAX_VALUE : ts;
        if (accepted) {
            latest = ts;
        }
        return accepted;
    }
}
