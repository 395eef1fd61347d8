package dev.laggard.telemetry;

/** A PAUSE line: the job expects to make no progress for this long from now. Zero ends a pause. */
public record Pause(long ts, long durMicros) implements Signal {
    @Override
    public Type type() {
        return Type.PAUSE;
    }
}
