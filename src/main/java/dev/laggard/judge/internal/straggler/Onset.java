package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.Timesheet;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.Occasions;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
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

    /** An earlier burst is looked for this far back. It has this many delays, each this near the later ones in size. */
    private static final long MAX_QUIET = 70 * SECOND;

    private static final int MIN_EARLIER_DELAYS = 3;
    private static final double ALIKE = 0.6;
    /** Shorter delays are too like the noise. */
    private static final long MIN_DELAY = SECOND / 4;

    private Onset() {}

    /** The start of the job's main loss if the suspect can account for it, and otherwise that of the evidence. */
    static long of(TrainingJob job, Thresholds thresholds, SlowNode.Case suspect) {
        // An open incident has a loss of its own, which is the main one.
        Loss loss = job.incidents().isOpen(Kind.STRAGGLERS) ? null : Loss.clear(job, thresholds);
        long onset = loss != null && accountsFor(loss, suspect, job) ? loss.since() : suspect.since();
        return suspect.cause() == Suspect.Cause.COMPUTE ? firstBurst(onset, suspect, job, thresholds) : onset;
    }

    /** A fault that comes in bursts may be found only in its second. */
    private static long firstBurst(long onset, SlowNode.Case suspect, TrainingJob job, Thresholds thresholds) {
        List<Timesheet.Row> rows =
                job
                        .processes(process -> process.node()
                                .instance()
                                .equals(suspect.suspect().instance()))
                        .stream()
                        .map(TrainingProcess::work)
                        .filter(Objects::nonNull)
                        .map(state -> state.timesheet()
                                .rows(Math.max(onset - MAX_QUIET, job.firstSeen() + thresholds.warmUp), Long.MAX_VALUE))
                        .max(Comparator.comparingDouble(
                                some -> Timesheet.Row.sum(some).lag()))
                        .orElse(List.of());
        List<Timesheet.Row> before =
                rows.stream().filter(row -> row.end() <= onset).toList();
        if (before.isEmpty()) {
            return onset;
        }
        double usual = Quantiles.sampled(before, row -> row.lag() / row.span()).lowerMedian();
        double[] delays = rows.stream()
                .skip(before.size())
                .mapToDouble(row -> row.lagBeyond(usual))
                .toArray();
        double delay = Arrays.stream(delays).sum() / Occasions.count(delays);
        List<Timesheet.Row> alike = before.stream()
                .filter(row -> row.lagBeyond(usual) >= ALIKE * delay)
                .toList();
        if (!(delay >= MIN_DELAY) || alike.size() < MIN_EARLIER_DELAYS) {
            return onset;
        }
        return alike.get(0).end() - (long) alike.get(0).span();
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
