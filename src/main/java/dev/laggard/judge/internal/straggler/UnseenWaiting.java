package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.Occasions;
import java.util.List;
import java.util.Optional;

/**
 * Finds a slow GPU whose peers wait for it in all-to-alls that leave no record, as under DeepEP. They seem to be at work for
 * most of the lost time, and only the culprit's node is for all of it. A hot expert, whose other work is no slower, leaves
 * them all level.
 */
final class UnseenWaiting {
    /** The culprit's part of the loss lies between these. Tuned on the scorecard, like the rest. */
    private static final double MIN_WHOLE = 0.9;

    private static final double MAX_WHOLE = 1.35;
    /** A rank that waits unseen has at least this part, and is this far below the culprit. */
    private static final double MIN_WAITING = 0.5;

    private static final double MIN_LEAD = 0.2;
    /** All ranks slowing looks much the same, so the lead must be very sure. */
    private static final double SIGMAS = 10;

    private UnseenWaiting() {}

    static Optional<LossAccount.Entry> culprit(TrainingJob job, LossAccount account) {
        List<LossAccount.Entry> nodes = account.worstOfEachNode();
        if (nodes.size() < 2 || !account.loss().isSteady() || account.drifts()) {
            return Optional.empty();
        }
        LossAccount.Entry top = nodes.get(0);
        LossAccount.Entry next = nodes.get(1);
        List<TrainingProcess> group = CommonExcess.unseenGroup(top.process(), job.processes());
        boolean allWait = nodes.get(nodes.size() - 1).part() >= MIN_WAITING;
        boolean stands = !group.isEmpty()
                && (allWait || (group.contains(next.process()) && next.part() >= MIN_WAITING))
                && top.part() >= Math.max(MIN_WHOLE, next.part() + MIN_LEAD)
                && top.part() <= MAX_WHOLE
                && top.hasFairPast()
                && Occasions.count(top.delays()) >= 2 * Loss.CLEAR_OCCASIONS
                && top.sigmasAbove(next) >= SIGMAS;
        return stands ? Optional.of(top) : Optional.empty();
    }
}
