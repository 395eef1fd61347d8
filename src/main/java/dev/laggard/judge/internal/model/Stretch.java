package dev.laggard.judge.internal.model;

/** A run of windows in which every gap of one process was several times as long as it used to be. */
public final class Stretch {
    private static final int MEMORY = 8;

    private final long since;
    private long lastAt;
    private int windows;
    private float factor;

    public Stretch(long since) {
        this.since = since;
    }

    @SuppressWarnings("unused") // for stored state
    private Stretch() {
        this(0);
    }

    /** @param least the factor at the call site that had stretched least */
    public void add(double least, long windowEnd) {
        factor += (float) (least - factor) / Math.min(MEMORY, ++windows);
        lastAt = windowEnd;
    }

    public long since() {
        return since;
    }

    public long lastAt() {
        return lastAt;
    }

    public int windows() {
        return windows;
    }

    public double factor() {
        return factor;
    }
}
