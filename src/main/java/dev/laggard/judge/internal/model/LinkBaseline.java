package dev.laggard.judge.internal.model;

/** What a job's healthy links are like, and how far the comparison of its links has got. */
public final class LinkBaseline {
    /** The standard deviation of the log of a healthy link's cost, smoothed. */
    public double spread;

    public long spreadsSeen;
    public long doneUpTo;
    public long comparedAt;
    public boolean anySlow;
}
