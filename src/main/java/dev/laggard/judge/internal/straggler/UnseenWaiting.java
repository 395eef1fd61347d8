package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Timesheet;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.Occasions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
        if (nodes.size() < 2
                || !account.loss().isSteady()
                || job.stragglers().wasHostBoundBy(account.loss().since())) {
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
                && sigmas(top, next) >= SIGMAS;
        return stands ? Optional.of(top) : Optional.empty();
    }

    /** How far the growth of its gaps beyond the other's is from chance, by how much that varies from window to window. */
    private static double sigmas(LossAccount.Entry entry, LossAccount.Entry other) {
        double[] before = leads(entry.healthy(), other.healthy());
        double[] during = leads(entry.slowed(), other.slowed());
        return (mean(during) - mean(before)) / Math.sqrt(varianceOfMean(before) + varianceOfMean(during));
    }

    private static double[] leads(List<Timesheet.Row> own, List<Timesheet.Row> others) {
        Map<Long, Double> byEnd = new HashMap<>();
        others.forEach(row -> byEnd.put(row.end(), row.gap() / row.span()));
        return own.stream()
                .mapToDouble(row -> row.gap() / row.span() - byEnd.getOrDefault(row.end(), Double.NaN))
                .filter(lead -> !Double.isNaN(lead))
                .toArray();
    }

    private static double mean(double[] values) {
        return Arrays.stream(values).sum() / values.length;
    }

    private static double varianceOfMean(double[] values) {
        double mean = mean(values);
        return Arrays.stream(values)
                        .map(value -> (value - mean) * (value - mean))
                        .sum()
                / (values.length - 1)
                / values.length;
    }
}
