package dev.laggard.judge.internal.hang;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.HangState;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.StallTimeouts;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;

/** All processes live and are heard from, yet the job has made no progress for its timeout. */
final class StallRule implements HangRule {
    /** A sign of life is late after an interval and a half, plus this for the agent's poll and the broker. */
    private static final long DELIVERY = 3 * SECOND;

    @Override
    public Outcome evaluate(Situation situation) {
        TrainingJob job = situation.job();
        Tick tick = situation.tick();
        // A departure may yet turn out to be why the job stopped.
        if (job.hasEnded() || !situation.departures().firstWave().isEmpty() || job.size() < 2) {
            return Outcome.NOT_APPLICABLE;
        }
        long still = tick.silenceSince(job.progress().last());
        if (still < timeout(job, tick) || DeclaredPauses.cover(job, tick) || !isWatched(job, tick)) {
            return Outcome.NOT_APPLICABLE;
        }
        HangState state = job.hangs();
        if (state.stalledSince() == job.progress().last() && still < state.toleratedStallMicros()) {
            return Outcome.NO_VERDICT;
        }
        Stall stall = Stall.diagnose(job);
        return still < situation.pauses().toleratedMicros(stall.signature(), tick.thresholds())
                ? Outcome.knownPause(stall.signature())
                : Outcome.stalled(StallText.verdict(stall), stall.signature());
    }

    /** The last ranks of a job may take their time, to upload the model for one. */
    private static long timeout(TrainingJob job, Tick tick) {
        boolean finishing = job.hangs().phase() == HangState.Phase.FINISHING;
        return Math.max(StallTimeouts.of(job, tick).stall(), finishing ? tick.thresholds().startupTimeout : 0);
    }

    /** Whether the living have been heard from lately, by a route that would have shown progress. */
    private static boolean isWatched(TrainingJob job, Tick tick) {
        boolean any = false;
        for (TrainingProcess process : job.processes()) {
            if (process.liveness() == Liveness.ALIVE) {
                long interval = Math.max(
                        process.heartbeats().interval(), process.pidReports().interval());
                if (tick.now() - process.lastAlive() > 3 * interval / 2 + DELIVERY) {
                    return false;
                }
                any |= process.lastOperations() != 0 || process.heartbeats().isKnown();
            }
        }
        return any;
    }
}
