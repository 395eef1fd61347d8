package dev.laggard.judge.internal.model;

import dev.laggard.track.internal.CallSite;

/** What a group of peers has shown of one call site: whether the GPU waits for the call before it, and its usual times. */
public final class SiteHistory {
    /** The mean vote from which the call blocks. In simulation such calls average 0.1 to 0.9, and overlapped ones under 0. */
    private static final double MIN_BLOCKING_VOTE = 0.02;
    /**
     * A call that was once seen to overlap stays so. Its peers then wait for a late rank for longer than they have work,
     * and vote as if it blocked.
     */
    private static final double MAX_OVERLAPPED_VOTE = -0.15;

    private static final int MIN_VOTES_TO_KEEP = 100;
    /** The mean of this many votes has a standard error under 0.02. */
    private static final int VOTE_MEMORY = 1_000;
    /** A minute or two of windows, so that a fault is found long before it is learned. */
    private static final int PAST_MEMORY = 32;

    /** Enough for the mean to be well within the noise of one window. */
    private static final int MIN_PAST = 5;

    /** A window with gaps this many times the usual holds a pause or a fault, and would spoil the mean at once. */
    private static final double MAX_LESSON = 2;

    private double meanVote;
    private long votes;
    private boolean overlaps;

    private double pastGap;
    private int pastWindows;
    private long lastSeen;

    /** @param all the sum over the group's ranks */
    public void addVotes(CallSite all, long at) {
        lastSeen = at;
        if (all.votes() > 0) {
            votes = Math.max(all.votes(), Math.min(VOTE_MEMORY, votes + all.votes()));
            meanVote += (all.blockingVotes() - all.votes() * meanVote) / votes;
            overlaps |= votes >= MIN_VOTES_TO_KEEP && meanVote < MAX_OVERLAPPED_VOTE;
        }
    }

    public void addToPast(CallSite all) {
        if (all.count() == 0 || (pastWindows >= MIN_PAST && (double) all.gap() / all.count() > MAX_LESSON * pastGap)) {
            return;
        }
        pastWindows = Math.min(PAST_MEMORY, pastWindows + 1);
        pastGap += ((double) all.gap() / all.count() - pastGap) / pastWindows;
    }

    boolean blocks() {
        return !overlaps && meanVote > MIN_BLOCKING_VOTE;
    }

    double pastGap() {
        return pastWindows < MIN_PAST ? 0 : pastGap;
    }

    long lastSeen() {
        return lastSeen;
    }
}
