package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Suspect;
import java.util.List;

/**
 * Over TCP sockets a link's wire time includes waiting for its receiver, so a link to a late rank looks slow. This tells
 * when the network is at fault all the same.
 */
final class SocketLinks {
    /** No rank has more than this part of a loss that the network caused. Tuned on the scorecard. */
    private static final double MAX_PART = 0.3;

    private final TrainingJob job;
    private final Thresholds thresholds;
    private final List<LinkEdge> rising;
    private final boolean timeWentIntoCalls;

    /** @param rising the links that are slow, or may soon be found so */
    SocketLinks(TrainingJob job, Thresholds thresholds, List<LinkEdge> rising) {
        this.job = job;
        this.thresholds = thresholds;
        this.rising = rising;
        this.timeWentIntoCalls = LinkEdge.haveAProcessInCommon(rising) && noWorkHasGrown();
    }

    /** Whether the job has clearly slowed, and most ranks on other nodes than this process's only wait. */
    static boolean lostTimeInCalls(TrainingJob job, Thresholds thresholds, TrainingProcess process) {
        Loss loss = Loss.clear(job, thresholds);
        LossAccount account = loss == null || !loss.goesOn(job) ? null : new LossAccount(job, loss);
        return account != null && (account.entries().isEmpty() || account.waitingPart(process) <= MAX_PART);
    }

    /** Whether the job has clearly slowed just as these links did, while every rank only waits. */
    private boolean noWorkHasGrown() {
        Loss loss = Loss.clear(job, thresholds);
        if (loss == null
                || job.stragglers().wasHostBoundBy(loss.since())
                || rising.stream()
                        .map(LinkEdge::link)
                        .anyMatch(link -> link.isSlow() && Math.abs(link.since() - loss.since()) > 2 * link.window())) {
            return false;
        }
        // A rank's work is unknown without its GPU's arrivals, and while CoMMA gives up timing its calls.
        if (!job.processes(process -> Coverage.any(
                        process, member -> Coverage.lacksArrivals(member) || member.reclaimedAt() > loss.since()))
                .isEmpty()) {
            return false;
        }
        List<LossAccount.Entry> entries = new LossAccount(job, loss).entries();
        return entries.size() == job.size() && entries.get(0).part() <= MAX_PART;
    }

    /** A node that is named stays so while its links are slow, which can be long after the pace from before is forgotten. */
    boolean mayBeAtFault() {
        return timeWentIntoCalls
                || (LinkEdge.haveAProcessInCommon(rising) && job.stragglers().namesAny(Suspect.Cause.NETWORK));
    }

    /**
     * Whether the links that are held against one node are enough to name it. Any noise that makes a receiver late slows
     * one link for a window or two.
     */
    boolean areEnough(List<LinkEdge> its) {
        return timeWentIntoCalls && its.stream().allMatch(edge -> edge.link().isBlamedOnNic() || edge.isLasting());
    }
}
