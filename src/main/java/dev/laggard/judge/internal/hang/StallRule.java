package dev.laggard.judge.internal.hang;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.HangState;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.Progress;
import dev.laggard.judge.internal.model.StallTimeouts;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import org.jspecify.annotations.Nullable;

/** The processes live and are heard from, yet the job, or a communicator in it, has made no progress for its timeout. */
final class StallRule implements HangRule {
    /** A sign of life is late after an interval and a half, plus this for the agent's poll and the broker. */
    private static final long DELIVERY = 3 * SECOND;

    /** The search for a stuck communicator goes through every rank, so it is made this many times in a timeout. */
    private static final int SEARCHES_PER_TIMEOUT = 12;

    /** No start-up makes this many all-reduces or reduce-scatters in one communicator without training. */
    private static final int MIN_REDUCTIONS_AFTER_START = 100;

    @Override
    public Outcome evaluate(Situation situation) {
        TrainingJob job = situation.job();
        Tick tick = situation.tick();
        Standstill standstill = job.hasEnded() || job.size() < 2 ? null : overdue(job, tick);
        if (standstill == null || DeclaredPauses.cover(job, tick) || !isWatched(job, tick)) {
            return Outcome.NOT_APPLICABLE;
        }
        HangState state = job.hangs();
        long still = tick.silenceSince(standstill.since());
        if (state.stalledSince() == standstill.since() && still < state.toleratedStallMicros()) {
            return Outcome.NO_VERDICT;
        }
        Stall stall = Stall.diagnose(job, standstill, tick);
        if (stall.mayBeCudaGraphs()) {
            return Outcome.hung(StallText.progressNotVisible(stall));
        }
        return still < stall.toleratedMicros(situation.pauses(), tick)
                ? Outcome.knownPause(stall)
                : Outcome.stalled(StallText.verdict(stall), stall);
    }

    private static @Nullable Standstill overdue(TrainingJob job, Tick tick) {
        if (tick.silenceSince(job.progress().last()) >= timeout(job, job.progress(), tick)) {
            return Standstill.ofAll(job);
        }
        long stallTimeout = tick.thresholds().stallTimeout;
        Standstill part = tick.isLast() || tick.isEvery(stallTimeout / SEARCHES_PER_TIMEOUT)
                ? Standstill.ofPart(job, tick.now() - stallTimeout / 2)
                : null;
        if (part == null) {
            return null;
        }
        long timeout = wasJoinedLate(job, part) ? stallTimeout : timeout(job, part.progress(), tick);
        // Where all of the job stopped together, its own timeout holds.
        boolean restGoesOn = wasJoinedLate(job, part) || job.progress().last() > part.since();
        return restGoesOn && tick.silenceSince(part.since()) >= timeout ? part : null;
    }

    /** A job that was first heard of with much work behind it, and ranks waiting, is not starting. */
    private static boolean wasJoinedLate(TrainingJob job, Standstill part) {
        return job.progress().isStarting()
                && job.processes().stream().allMatch(process -> process.announcedAt() == 0)
                && part.communicators().stream()
                        .anyMatch(communicator -> communicator.reductions() >= MIN_REDUCTIONS_AFTER_START);
    }

    /** Once some ranks have ended cleanly, the last may take their time, to upload the model for one. */
    static long timeout(TrainingJob job, Progress progress, Tick tick) {
        long stall = StallTimeouts.of(job, progress, tick).stall();
        if (job.count(Liveness.CLOSED) == 0 || Endings.isAbort(job)) {
            return stall;
        }
        boolean finishing = job.hangs().phase() == HangState.Phase.FINISHING
                || job.processes().stream()
                        .allMatch(process -> process.liveness() != Liveness.CLOSED || Endings.showsAllWaits(process));
        return Math.max(stall, finishing ? tick.thresholds().startupTimeout : 0);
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
