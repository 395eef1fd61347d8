package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.judge.internal.model.KnownPauses;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import org.jspecify.annotations.Nullable;

/** One way of telling that a job hangs. A rule only reads; {@code HangJudge} lists the rules and acts on the outcome. */
interface HangRule {
    Outcome evaluate(Situation situation);

    /** What the rules look at: a job at one tick, with who has left it and the pauses that its workload is known for. */
    record Situation(TrainingJob job, Tick tick, Departures departures, KnownPauses pauses) {}

    /**
     * @param decides whether later rules are skipped
     * @param stall set for a stall, so that it is known as a pause if it ends by itself
     */
    record Outcome(
            boolean decides,
            @Nullable Verdict verdict,
            @Nullable Stall stall) {
        static final Outcome NOT_APPLICABLE = new Outcome(false, null, null);

        /** There is no verdict now, and no later rule may give one. */
        static final Outcome NO_VERDICT = new Outcome(true, null, null);

        static Outcome hung(Verdict verdict) {
            return new Outcome(true, verdict, null);
        }

        static Outcome stalled(Verdict verdict, Stall stall) {
            return new Outcome(true, verdict, stall);
        }

        static Outcome knownPause(Stall stall) {
            return new Outcome(true, null, stall);
        }
    }
}
