package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.function.Predicate;

/**
 * Dates a fault by the job's pace. Evidence against a faint or intermittent fault can start long after the fault did, and
 * the laps in between would pass for healthy ones. It can also start too soon, with a chance delay.
 */
final class Onset {
    /** Evidence that began this near the loss dates it as well as the laps do. */
    private static final long NEAR = 4 * SECOND;
    /** Two of a link's windows. */
    private static final long NEAR_FOR_LINKS = 20 * SECOND;
    /** A node took the loss if its part of it is this far above any other's. */
    private static final double MIN_LEAD = 0.5;
    /** A loss this many times a link's share has some other cause. */
    private static final double MAX_UNSEEN = 3;

    private Onset() {}

    /** The start of the job's main loss if the suspect can account for it, and otherwise that of the evidence. */
    static long of(TrainingJob job, Thresholds thresholds, SlowNode.Case suspect) {
        // An open incident has a loss of its own, which is the main one.
        Loss loss = job.incidents().isOpen(Kind.STRAGGLERS) ? null : Loss.clear(job, thresholds);
        return loss != null && accountsFor(loss, suspect, job) ? loss.since() : suspect.since();
    }

    private static boolean accountsFor(Loss loss, SlowNode.Case suspect, TrainingJob job) {
        long distance = Math.abs(loss.since() - suspect.since());
        if (suspect.cause() == Suspect.Cause.NETWORK) {
            return distance > NEAR_FOR_LINKS && loss.share() <= MAX_UNSEEN * suspect.share();
        }
        if (distance <= Math.max(NEAR, 2 * job.stepMicros())) {
            return false;
        }
        LossAccount account = new LossAccount(job, loss);
        Predicate<TrainingProcess> isSuspected =
                process -> process.node().instance().equals(suspect.suspect().instance());
        return account.greatestPart(isSuspected) - Math.max(0, account.greatestRival(isSuspected.negate())) >= MIN_LEAD;
    }
}
