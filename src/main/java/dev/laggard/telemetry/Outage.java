package dev.laggard.telemetry;

/**
 * A span of arrival time, in epoch microseconds, in which telemetry could not get through, so silence proves nothing.
 * A source reports it before its watermark passes {@code from}; spans may overlap.
 *
 * @param path the partition or subscription, for people
 * @param lost whether what was sent in the span is gone for good, rather than held up
 */
public record Outage(long from, long until, String path, boolean lost) {
    public Outage(long from, long until, String path) {
        this(from, until, path, false);
    }
}
