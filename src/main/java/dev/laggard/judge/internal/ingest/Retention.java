package dev.laggard.judge.internal.ingest;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Absence;
import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.Roster;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Removes from the roster what is over: replaced and long-silent jobs, and the processes that a job outlived. */
public final class Retention {
    /** A job's last records can come this long after its successor's first: CoMMA holds them for up to 10 s. */
    private static final long OVERLAP = 15 * SECOND;
    /** An outage holds off forgetting, but for no more than this many times the usual time: a day by default. */
    private static final int MAX_OUTAGE_FACTOR = 144;

    /** Megatron makes a few dozen for a process. One that has more is making them as it goes. */
    private static final int MAX_LASTING_COMMUNICATORS = 64;

    /** @param isReplaced by a new attempt; otherwise it was silent for too long */
    public record Retired(TrainingJob job, boolean isReplaced) {}

    private Retention() {}

    /** Removes the processes of jobs that are over. The caller closes those jobs' incidents. */
    public static List<Retired> retireJobs(Roster roster, Tick tick) {
        long forgetAfter = tick.thresholds().forgetAfter;
        List<Retired> retired = new ArrayList<>();
        for (TrainingJob job : roster.jobs()) {
            boolean forgotten = tick.silenceSince(job.lastHeard()) > forgetAfter
                    || tick.now() - job.lastHeard() > MAX_OUTAGE_FACTOR * forgetAfter;
            if (forgotten || isReplaced(job, roster.jobs(), tick)) {
                retired.add(new Retired(job, !forgotten));
                roster.removeJob(job);
            }
        }
        return retired;
    }

    private static boolean isReplaced(TrainingJob job, List<TrainingJob> jobs, Tick tick) {
        if (jobs.size() < 2 || !hasStopped(job, tick)) {
            return false;
        }
        Set<Node> nodes = job.processes().stream().map(TrainingProcess::node).collect(Collectors.toSet());
        long stoppedAt = Math.min(job.progress().last(), job.lastHeard());
        return jobs.stream()
                .filter(other -> other.id() > job.id() && other.firstSeen() >= stoppedAt - OVERLAP)
                .filter(other -> other.progress().last() > job.progress().last())
                .anyMatch(other -> hasSameSchedulerId(other, job)
                        || other.processes().stream().anyMatch(process -> nodes.contains(process.node())));
    }

    private static boolean hasStopped(TrainingJob job, Tick tick) {
        // A process that cannot be killed lingers, frozen, after the rest have left.
        boolean frozenRemnant = job.count(Liveness.ALIVE) + job.count(Liveness.NO_LIVENESS_SOURCE) == 0
                && !job.allAre(Liveness.NO_HEARTBEAT);
        boolean filesStopped =
                job.allAre(Liveness.NO_LIVENESS_SOURCE) && tick.silenceSince(job.lastHeard()) > 2 * OVERLAP;
        return job.hasEnded() || frozenRemnant || filesStopped;
    }

    private static boolean hasSameSchedulerId(TrainingJob one, TrainingJob other) {
        String id = one.context().job();
        return !id.isEmpty() && id.equals(other.context().job());
    }

    /** Removes closed communicators, and the processes and nodes that no job needs. */
    public static void sweep(Roster roster, Tick tick) {
        Set<TrainingProcess> outlived = new HashSet<>();
        for (TrainingJob job : roster.jobs()) {
            if (job.hasAbsentees() && !tick.isInOutage()) {
                outlived.addAll(outlived(job, tick));
            }
        }
        roster.removeClosedCommunicators();
        roster.processes().forEach(process -> removeUnlistedCommunicators(process, roster));
        roster.removeProcesses(
                process -> (!outlived.isEmpty() && outlived.contains(process)) || isStray(process, tick));
        roster.removeNodes(node -> tick.now() - node.lastHeard() > tick.thresholds().forgetAfter);
    }

    /** A communicator that opens and closes between two heartbeats is known only by its records, and never seen to close. */
    private static void removeUnlistedCommunicators(TrainingProcess process, Roster roster) {
        if (process.memberships().size() > MAX_LASTING_COMMUNICATORS) {
            long idleSince = process.changedAt() - OVERLAP;
            CommunicatorRank first = process.memberships().get(0);
            roster.removeMemberships(
                    process,
                    member -> member != first
                            && !member.isListed()
                            && member.communicator().progress().last() < idleSince);
        }
    }

    /** A process that is in no communicator yet stays long enough to be reported as not started. */
    private static boolean isStray(TrainingProcess process, Tick tick) {
        boolean mayStart = process.droppedAt() == 0 && process.announcedAt() != 0;
        long timeout = tick.thresholds().forgetAfter + (mayStart ? tick.thresholds().startupTimeout : 0);
        return process.memberships().isEmpty() && tick.now() - process.lastHeard() > timeout;
    }

    /** An unheard process may still be working, as long as one of its communicators is in use. */
    private static List<TrainingProcess> outlived(TrainingJob job, Tick tick) {
        Absence absence = new Absence(job, tick);
        Set<Communicator> closed =
                job.communicators().stream().filter(Communicator::isClosed).collect(Collectors.toSet());
        return job.processes(process -> absence.isOutlived(process)
                && (!process.liveness().isUnheard()
                        || process.memberships().stream().allMatch(member -> closed.contains(member.communicator()))));
    }
}
