package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Ids;
import java.util.List;

/**
 * The diagnosis of a job that stands still.
 *
 * @param closed processes that have closed their communicators; a minority of them are the culprits
 * @param unheard processes that do not report, any of which may be the cause
 */
record Stall(
        TrainingJob job,
        WaitGraph graph,
        CulpritSelector.Selection selection,
        List<TrainingProcess> closed,
        List<TrainingProcess> unheard) {

    static Stall diagnose(TrainingJob job) {
        long since = job.progress().last();
        WaitGraph graph = new WaitGraph(
                job, process -> process.heartbeats().sentAt() > since && process.liveness() != Liveness.CLOSED);
        return new Stall(
                job,
                graph,
                new CulpritSelector(job, graph).select(),
                job.processes(process -> process.liveness() == Liveness.CLOSED),
                job.processes(process -> process.liveness().isUnheard()));
    }

    List<TrainingProcess> culprits() {
        boolean leftEarly = !closed.isEmpty() && 2 * closed.size() < job.size();
        return leftEarly ? closed : selection.culprits();
    }

    Confidence confidence() {
        if (culprits().isEmpty()) {
            return Confidence.LOW;
        }
        boolean direct = selection.shape() == CulpritSelector.Shape.CHAIN
                && selection.candidates().size() == culprits().size()
                && unheard.isEmpty();
        return direct ? Confidence.HIGH : Confidence.MEDIUM;
    }

    /** A hash of the ranks that are behind, which is the same after a restart. */
    String signature() {
        List<TrainingProcess> behind = culprits().isEmpty() ? selection.candidates() : culprits();
        return Ids.of(behind.stream().map(TrainingProcess::rank).sorted().toList());
    }
}
