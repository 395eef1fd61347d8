package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.Absence;
import dev.laggard.judge.internal.model.HangState;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import java.util.Comparator;
import java.util.List;

/** All processes are gone, none stands out as the cause, and it was no clean end. */
final class VanishedRule implements HangRule {
    @Override
    public Outcome evaluate(Situation situation) {
        TrainingJob job = situation.job();
        if (job.hangs().phase() != HangState.Phase.GONE) {
            return Outcome.NOT_APPLICABLE;
        }
        Absence absence = new Absence(job, situation.tick());
        boolean aborted = 2 * job.count(Liveness.CLOSED) >= job.size();
        List<TrainingProcess> gone = job.processes().stream()
                .filter(process -> aborted
                        ? process.liveness().hasLeft()
                        : process.liveness().hasVanished())
                .sorted(Comparator.comparingLong(absence::goneBy))
                .toList();
        if (!aborted && gone.stream().noneMatch(TrainingProcess::wouldShowCleanExit)) {
            return Outcome.NO_VERDICT;
        }
        long spread = absence.goneBy(gone.get(gone.size() - 1)) - absence.goneBy(gone.get(0));
        long since = Math.max(job.progress().lowerBound(), Absence.lastSign(gone.get(0)));
        if (aborted) {
            Placement fault = HardwareFaults.place(job, job.progress().last(), situation.tick());
            return Outcome.hung(HangText.aborted(gone, fault, since, spread));
        }
        List<TrainingProcess> closed = job.processes(process -> process.liveness() == Liveness.CLOSED);
        return Outcome.hung(HangText.vanished(gone, closed, since, spread));
    }
}
