package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.TrainingJob;
import java.util.Collections;
import java.util.HashSet;

/** A process that leaves after long waiting for another was killed by its watchdog. The stall is the fault. */
final class WatchdogVictimRule implements HangRule {
    @Override
    public Outcome evaluate(Situation situation) {
        TrainingJob job = situation.job();
        Departures departures = situation.departures();
        long still = departures.stillBefore();
        if (still < Math.max(situation.tick().thresholds().stallTimeout, 2 * job.stepMicros())
                || departures.crashConfidence() == null
                || DeclaredPauses.cover(job, situation.tick())) {
            return Outcome.NOT_APPLICABLE;
        }
        Stall stall = Stall.diagnose(job);
        boolean waitedForOthers = !stall.culprits().isEmpty()
                && Collections.disjoint(stall.culprits(), new HashSet<>(departures.firstWave()));
        return waitedForOthers && still > situation.pauses().longest(stall.signature())
                ? Outcome.stalled(StallText.verdict(stall), stall.signature())
                : Outcome.NOT_APPLICABLE;
    }
}
