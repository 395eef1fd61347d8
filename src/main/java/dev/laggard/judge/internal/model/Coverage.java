package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.track.Usage;

/** What a job's telemetry shows well enough for its ranks and links to be compared. */
public final class Coverage {
    /** A measurement this old no longer speaks for a rank: three repeats of an entry. */
    public static final long STALE = 180 * SECOND;

    private static final int STALE_STEPS = 5;
    private static final int STALE_HEARTBEATS = 3;

    private Coverage() {}

    /** Whether the absence of slow ranks means anything. */
    public static boolean comparesRanks(TrainingJob job) {
        return isRecent(job.stragglers().comparedAt, job);
    }

    public static boolean comparesLinks(TrainingJob job) {
        return isRecent(job.stragglers().links.comparedAt, job);
    }

    public static boolean isCompared(TrainingProcess process, TrainingJob job) {
        return process.memberships().stream()
                .anyMatch(member -> member.work != null && isRecent(member.work.measuredAt, job));
    }

    /** By the job's progress, so that what was measured before a hang stands while it lasts. */
    public static boolean isRecent(long measuredAt, TrainingJob job) {
        long timeout =
                Math.max(STALE, Math.max(STALE_STEPS * job.stepMicros(), STALE_HEARTBEATS * job.heartbeatInterval()));
        return measuredAt != 0 && job.progress().last() - measuredAt <= timeout;
    }

    public static boolean isCurrent(LinkState link, TrainingJob job) {
        return job.progress().last() - link.measuredAt - 2 * job.stepMicros() <= Math.max(60 * SECOND, 3 * link.window);
    }

    /** Whether its records show when its GPU reached each collective. */
    public static boolean seesArrivals(CommunicatorRank member) {
        Usage usage = member.usage();
        return !member.communicator().spansNodes() || (usage != null && usage.proxied() > 0);
    }

    /** Whether CoMMA reclaims most of its large collectives rather than timing them. */
    public static boolean isUntimed(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage != null && usage.untimed() > usage.timed();
    }

    public static boolean missesReceives(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage != null && 2 * usage.timedReceives() < usage.sends() && PipelineStages.isStage(member);
    }

    /** Waiting that has no timed record looks like work. Within one node it still points at the right machine. */
    public static boolean mayHaveWaitedUnseen(TrainingProcess process) {
        for (CommunicatorRank member : process.memberships()) {
            if (member.communicator().spansNodes()
                    && !member.isClosed()
                    && (isUntimed(member) || missesReceives(member))) {
                return true;
            }
        }
        // Without pids or heartbeats, one process's communicators look like several processes.
        return process.source().pid() < 0
                && !process.heartbeats().isKnown()
                && process.node().processes().stream()
                        .flatMap(neighbour -> neighbour.memberships().stream())
                        .anyMatch(other -> process.membership(other.comm()) == null);
    }
}
