package dev.laggard.track.internal;

/**
 * How a process's calls ran, apart from where in its program they were. Times are microseconds.
 *
 * @param hostBound gaps that ended as soon as the next call was enqueued, so that the CPU set the pace
 * @param minorWait time in calls that make no call site, such as a pipeline's lone receives
 * @param exchangedBytes for each all-to-all, the more of what it sent and received, summed
 * @param unevenBytes the same for the difference of the two
 */
public record CallCounts(int calls, int hostBound, long minorWait, long exchangedBytes, long unevenBytes) {
    public CallCounts plus(CallCounts other) {
        return new CallCounts(
                calls + other.calls,
                hostBound + other.hostBound,
                minorWait + other.minorWait,
                exchangedBytes + other.exchangedBytes,
                unevenBytes + other.unevenBytes);
    }

    /** The most of its work that having more data than its peers can account for, as with a hot expert. */
    public double dataShare() {
        return exchangedBytes == 0 ? 0 : (double) unevenBytes / exchangedBytes;
    }
}
