package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.SpikeTest;
import dev.laggard.verdict.Suspect;
import java.util.List;

/**
 * Over TCP sockets a link's wire time includes waiting for its receiver, so a link to a late rank looks slow. This tells
 * when the network is at fault all the same.
 */
final class SocketLinks {
    /** A rank's test at this part of its threshold may soon show it to be a slow GPU. */
    private static final double RISING = 0.25;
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

    /** Whether the job has clearly slowed since these links did, while every rank only waits. */
    private boolean noWorkHasGrown() {
        Loss loss = Loss.clear(job, thresholds);
        if (loss == null
                || rising.stream()
                        .map(LinkEdge::link)
                        .anyMatch(link -> link.isSlow() && link.since() + 2 * link.window() < loss.since())) {
            return false;
        }
        List<LossAccount.Entry> entries = new LossAccount(job, loss).entries();
        return entries.size() == job.size() && entries.get(0).part() <= MAX_PART;
    }

    boolean mayBeAtFault() {
        return timeWentIntoCalls || (LinkEdge.haveANodeInCommon(rising) && noRankLooksSlow());
    }

    private boolean noRankLooksSlow() {
        return job.stragglers().slowNodes().stream()
                        .noneMatch(node -> node.latest().cause() == Suspect.Cause.COMPUTE)
                && job.stragglers().groups().values().stream()
                        .noneMatch(group -> group.drift().hasReached(RISING))
                && job.processes().stream()
                        .allMatch(process -> Coverage.isCompared(process, job) && !mayBeLate(process));
    }

    private static boolean mayBeLate(TrainingProcess process) {
        WorkState state = process.work();
        if (state == null) {
            return false;
        }
        SpikeTest spikes = state.spikes();
        return state.work().hasReached(RISING) || (spikes != null && spikes.score() > 0 && spikes.spikes() > 1);
    }

    /**
     * Whether the links that are held against one node are enough to name it. Any noise that makes a receiver late slows
     * one link for a window or two.
     */
    boolean areEnough(List<LinkEdge> its) {
        long lastingWays = its.stream()
                .filter(edge -> edge.link().isBlamedOnNic() && edge.isLasting())
                .map(edge -> edge.blamed() == edge.sender())
                .distinct()
                .count();
        return lastingWays == 2
                || (timeWentIntoCalls
                        && its.stream().allMatch(edge -> edge.link().isBlamedOnNic() || edge.isLasting()));
    }

    /** A link that has always looked slow may only lead to a rank with more work. */
    boolean costTime(long since) {
        PaceCheck pace = new PaceCheck(job, thresholds);
        return timeWentIntoCalls || (!pace.isSlowAnyway() && pace.slowedAt(since));
    }
}
