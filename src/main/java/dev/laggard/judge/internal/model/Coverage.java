package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.telemetry.internal.Profiler;
import dev.laggard.track.Usage;
import java.util.function.Predicate;

/** What a job's telemetry shows well enough for its ranks and links to be compared. */
public final class Coverage {
    /** A measurement this old no longer speaks for a rank: three repeats of an entry. */
    private static final long STALE = 180 * SECOND;

    private static final int STALE_STEPS = 5;
    private static final int STALE_HEARTBEATS = 3;
    /** A link's measurement stands for this long, or for three of its windows if they are longer. */
    private static final long LINK_STALE = 60 * SECOND;

    /** A first stage sends for each of its microbatches before it receives any. */
    private static final int MIN_SENDS = 32;

    /** What a lead of 1% of a step adds up to in fifteen gradient buckets. */
    private static final double MIN_CLEAR_SUM_OF_WAITS = 0.15;

    private Coverage() {}

    /** Whether the absence of slow ranks means anything. */
    public static boolean comparesRanks(TrainingJob job) {
        return isRecent(job.stragglers().comparedAt(), job);
    }

    public static boolean comparesLinks(TrainingJob job) {
        return isRecent(job.stragglers().links().comparedAt(), job);
    }

    public static boolean isCompared(TrainingProcess process, TrainingJob job) {
        WorkState work = process.work();
        return work != null && isRecent(work.comparedAt(), job);
    }

    /** By the job's progress, so that what was measured before a hang or a pause stands through it. */
    public static boolean isRecent(long measuredAt, TrainingJob job) {
        long timeout =
                Math.max(STALE, Math.max(STALE_STEPS * job.stepMicros(), STALE_HEARTBEATS * job.heartbeatInterval()));
        return measuredAt != 0 && job.progress().ranSince(measuredAt) <= timeout;
    }

    public static boolean isCurrent(LinkState link, TrainingJob job) {
        long age = job.progress().ranSince(link.measuredAt()) - 2 * job.stepMicros();
        return age <= Math.max(LINK_STALE, 3 * link.window());
    }

    /** Whether its collectives cross the network, and their records do not show when its GPU reached them. */
    public static boolean lacksArrivals(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage != null && usage.timed() > 0 && member.communicator().spansNodes() && usage.proxied() == 0;
    }

    public static boolean hasProxyOperations(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage != null && usage.proxied() > 0;
    }

    public static boolean hasLargeCalls(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage != null && usage.timed() + usage.untimed() + usage.sends() > 0;
    }

    public static boolean skipsNvls(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage != null && usage.nvlsSkipped() > 0 && member.communicator().spansNodes();
    }

    /** Whether its first send in a collective waits for the other GPUs of its node, as under a tree. */
    public static boolean showsNodeArrivals(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage != null && usage.nodeProxied() > 0;
    }

    /** Whether CoMMA reclaims most of its large collectives or sends rather than timing them. */
    public static boolean isUntimed(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage != null && (usage.untimed() > usage.timed() || 2 * usage.untimedSends() > usage.sends());
    }

    public static boolean missesReceives(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage != null && usage.sends() >= MIN_SENDS && mayMissReceives(member);
    }

    private static boolean mayMissReceives(CommunicatorRank member) {
        Usage usage = member.usage();
        return usage != null
                && 2 * usage.timedReceives() < usage.sends() - usage.untimedSends()
                && PipelineStages.isStage(member);
    }

    /**
     * Whether this share of the time may be a small lead that costs nothing. Where only durations are known, its peers'
     * waits are summed, and under overlap they wait for the same lead again in every later call.
     */
    public static boolean mayOverstate(TrainingProcess process, double share) {
        return share < MIN_CLEAR_SUM_OF_WAITS && Profiler.of(process.source()) == Profiler.TERSE_INSPECTOR;
    }

    /** Whether its sends are untimed, so that they may be an all-to-all whose uneven data does not show. */
    public static boolean hidesItsData(CommunicatorRank member) {
        return isUntimed(member) && !member.sendPeers().isEmpty();
    }

    /** Whether any of its open communicators is so. */
    public static boolean any(TrainingProcess process, Predicate<CommunicatorRank> test) {
        for (CommunicatorRank member : process.memberships()) {
            if (!member.isClosed() && test.test(member)) {
                return true;
            }
        }
        return false;
    }

    /** Whether a slow GPU makes the others of its node look as slow. */
    public static boolean showsOnlyItsNode(TrainingProcess process) {
        return any(process, member -> showsNodeArrivals(member) || isUntimed(member));
    }

    /** Waiting that has no timed record looks like work. Within one node it still points at the right machine. */
    public static boolean mayHaveWaitedUnseen(TrainingProcess process) {
        // Closed communicators count too, since those that replace them have shown nothing yet.
        if (process.memberships().stream().anyMatch(Coverage::hidesWaiting)) {
            return true;
        }
        // Without pids or heartbeats, one process's communicators look like several processes.
        return process.source().pid() < 0
                && !process.heartbeats().isKnown()
                && process.node().processes().stream()
                        .flatMap(neighbour -> neighbour.memberships().stream())
                        .anyMatch(other -> process.membership(other.comm()) == null);
    }

    /** An untimed all-to-all counts within a node too, since it hides whether a hot expert is the cause. */
    private static boolean hidesWaiting(CommunicatorRank member) {
        if (isUntimed(member)) {
            return member.communicator().spansNodes() || PipelineStages.isAllToAll(member);
        }
        // A new communicator has made too few sends to tell, so the process's earlier ones must speak for it.
        return member.communicator().spansNodes()
                && (missesReceives(member) || (mayMissReceives(member) && !hasTimedReceives(member.process())));
    }

    private static boolean hasTimedReceives(TrainingProcess process) {
        return process.memberships().stream().anyMatch(member -> {
            Usage usage = member.usage();
            return usage != null
                    && usage.timedReceives() > 0
                    && PipelineStages.isStage(member)
                    && !mayMissReceives(member);
        });
    }
}
