package dev.laggard.judge.internal.model;

import dev.laggard.judge.internal.stats.NoiseModel;

/** What has been learned from a communicator's windows. */
public final class WindowHistory {
    public final NoiseModel workNoise = new NoiseModel();
    public final NoiseModel latenessNoise = new NoiseModel();
    public final Throughput pace = new Throughput();
    /** The time that the windows so far have covered. */
    public long covered;
    /** The share of time lost to waiting for whichever unsuspected rank had most work, smoothed. */
    public double imbalance;
}
