package dev.laggard.judge.internal.health;

import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.IncidentLifecycle;
import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.judge.internal.model.Absence;
import dev.laggard.judge.internal.model.HangState;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.StallTimeouts;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Nodes and jobs that have stopped reporting, where that is no hang or cannot be told from one. */
public final class SilenceRules {
    private SilenceRules() {}

    public static void review(TrainingJob job, Tick tick, FindingBuffer findings) {
        if (job.isSuspended(tick)) {
            job.lifecycle(findings).clear(Kind.WORKLOAD_NOT_REPORTING, SilenceText.SUSPENDED);
        } else if (!tick.isInOutage()) {
            IncidentLifecycle incidents = job.lifecycle(findings);
            incidents.update(Kind.NODE_NOT_REPORTING, silentNodes(job, tick));
            incidents.update(Kind.WORKLOAD_NOT_REPORTING, silentJob(job, tick));
        }
    }

    private static @Nullable Verdict silentNodes(TrainingJob job, Tick tick) {
        if (job.hasEnded() || job.count(Liveness.UNREACHABLE) + job.count(Liveness.NO_HEARTBEAT) == 0) {
            return null;
        }
        Kind hang = job.hangs().open();
        // Learning that steps are long puts the proof off again, but the node is no less silent.
        boolean stands = hang == null ? job.incidents().isOpen(Kind.NODE_NOT_REPORTING) : hang == Kind.STALLED_RANK;
        Absence absence = new Absence(job, tick);
        List<TrainingProcess> silent =
                job.processes(process -> process.liveness().isUnheard() && (stands || absence.isOutlived(process)));
        return silent.isEmpty() ? null : SilenceText.silentNodes(silent);
    }

    private static @Nullable Verdict silentJob(TrainingJob job, Tick tick) {
        HangState.Phase phase = job.hangs().phase();
        if (job.hangs().open() != null || phase == HangState.Phase.FINISHED || job.schedulerEnd() != null) {
            return null;
        }
        if (job.count(Liveness.NO_HEARTBEAT) > 0 && job.count(Liveness.ALIVE) == 0) {
            return SilenceText.suspended(job);
        }
        long timeout = Math.max(
                tick.thresholds().stallTimeout, StallTimeouts.of(job, tick).stall() / 2);
        if (job.allAre(Liveness.NO_LIVENESS_SOURCE) && tick.silenceSince(job.lastHeard()) > timeout) {
            return SilenceText.filesStopped(job);
        }
        return phase == HangState.Phase.GONE ? SilenceText.goneWithoutAWord(job) : null;
    }
}
