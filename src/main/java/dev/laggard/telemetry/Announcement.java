package dev.laggard.telemetry;

/** A SOURCE line with a pid and a {@code ts}, which the tap writes as it starts: heartbeats should follow. */
public record Announcement(long ts) implements Signal {
    @Override
    public Type type() {
        return Type.ANNOUNCEMENT;
    }
}
