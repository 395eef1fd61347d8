package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.IncidentLifecycle;
import dev.laggard.judge.internal.model.LostTime;
import dev.laggard.judge.internal.model.PaceHistory;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.verdict.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reports a job whose steps have become lastingly longer while no suspect is named.
 *
 * <p>The latest laps are compared with all that came before. They must be slower by the threshold and far beyond chance,
 * and nearly every one of them must be slow, which a checkpoint or an evaluation among them cannot bring about. Failing
 * that, it may be a {@link RecurringSlowdown}.
 */
final class JobSlowdownRule {
    /** A straggler is named sooner than this, and most of a job's own phases are shorter. */
    private static final long LASTING = 45 * SECOND;

    private static final int MIN_LAPS = 6;
    private static final int BASELINE_LAPS = 192;
    /** The test is made at every lap of every job, so chance must reach this less than once in a hundred million. */
    private static final int SIGMAS = 6;
    /** The quickest laps may be as quick as before, up to this part of them. */
    private static final double QUICK_LAPS = 0.2;
    /** A job that stays slower for this long has changed its work, as when its batches grow. */
    private static final long ACCEPTED_AFTER = 3_600 * SECOND;

    private final TrainingJob job;
    private final Tick tick;
    private final IncidentLifecycle incidents;
    private final PaceHistory history;

    JobSlowdownRule(TrainingJob job, Tick tick, FindingBuffer findings) {
        this.job = job;
        this.tick = tick;
        this.incidents = job.lifecycle(findings);
        this.history = job.stragglers().pace();
    }

    /** Returns the job time newly lost. */
    long review() {
        LostTime cost = job.stragglers().slowdownCost();
        if (job.incidents().isOpen(Kind.STRAGGLERS)) {
            // The straggler's incident counts the same time again.
            return cost == null ? 0 : end(cost, JobFindingText.SLOWDOWN_PLACED) - overlap(cost);
        }
        List<PaceHistory.TimedLap> latest = latestLaps();
        if (latest.isEmpty()) {
            return cost == null ? 0 : end(cost, JobFindingText.SLOWDOWN_ACCEPTED);
        }
        if (cost == null) {
            cost = detect(latest);
            job.stragglers().setSlowdownRecurs(cost == null);
            cost = cost == null ? detectRecurring() : cost;
        }
        if (cost == null) {
            return 0;
        }
        double loss = cost.lossAt(history, presentPace(latest));
        if (loss < tick.thresholds().minSlowdown / 2) {
            return end(cost, JobFindingText.SLOWDOWN_OVER);
        }
        if (Double.isNaN(loss) || history.lastEnd() - cost.since() > ACCEPTED_AFTER) {
            history.forget();
            return end(cost, JobFindingText.SLOWDOWN_ACCEPTED);
        }
        job.stragglers().setSlowdownCost(cost);
        long lost = cost.charge(history, new LostTime.Slowdown(history.lastEnd(), true, loss, 0), tick.now());
        if (job.incidents().isOpen(Kind.SLOW_SWITCH)) {
            // That finding explains the loss, and reports it.
            incidents.clear(Kind.JOB_SLOWDOWN, JobFindingText.SLOWDOWN_ON_SWITCH);
        } else {
            incidents.raise(JobFindingText.slowdown(job, cost, tick.now()), job.cost(cost.share(), cost.micros()));
        }
        return lost;
    }

    /** Empty until there are enough. */
    private List<PaceHistory.TimedLap> latestLaps() {
        List<PaceHistory.TimedLap> all = history.after(0);
        int count =
                Math.max(MIN_LAPS, history.after(history.lastEnd() - LASTING).size());
        return all.size() < count ? List.of() : all.subList(all.size() - count, all.size());
    }

    private @Nullable LostTime detect(List<PaceHistory.TimedLap> latest) {
        PaceHistory.Pace healthy = baseline(latest.get(0).start());
        if (healthy == null || healthy.laps() < MIN_LAPS || latest.stream().anyMatch(PaceHistory.TimedLap::charged)) {
            return null;
        }
        PaceHistory.Pace now = PaceHistory.Pace.of(latest);
        if (2 * now.micros() < (double) (history.lastEnd() - latest.get(0).start())) {
            // Most of this time was a pause, so the slow laps are old news.
            return null;
        }
        // A few laps can be even by luck.
        double spread = healthy.laps() < 2 * MIN_LAPS ? Math.max(healthy.spread(), now.spread()) : healthy.spread();
        double error = spread * Math.sqrt(1.0 / now.laps() + 1.0 / healthy.laps());
        double threshold = tick.thresholds().minSlowdown;
        Quantiles paces = Quantiles.sampled(latest, PaceHistory.TimedLap::pace);
        double halfWay = (healthy.microsPerCall() + now.microsPerCall()) / 2;
        // A few long laps can make the mean, but not the median.
        if (now.lossAgainst(healthy) < Math.max(threshold, SIGMAS * error)
                || paces.lowerMedian() < halfWay
                || paces.quantile(QUICK_LAPS)
                        < Math.max(healthy.microsPerCall(), history.earlierPace()) * (1 + threshold / 2)) {
            return null;
        }
        long since = onset(halfWay);
        if (OtherWork.beganOrEndedAt(since, job)) {
            return null;
        }
        PaceHistory.Pace before = baseline(since);
        return LostTime.starting(since, since, history, before == null ? healthy : before);
    }

    private @Nullable LostTime detectRecurring() {
        Loss loss = RecurringSlowdown.find(job, tick.thresholds());
        return loss == null ? null : LostTime.starting(loss.since(), loss.since(), history, loss.healthy());
    }

    /** Delays that come and go show only over a longer time. */
    private PaceHistory.Pace presentPace(List<PaceHistory.TimedLap> latest) {
        return PaceHistory.Pace.of(
                job.stragglers().slowdownRecurs()
                        ? history.after(Math.min(latest.get(0).start(), history.lastEnd() - RecurringSlowdown.LASTING))
                        : latest.subList(latest.size() / 2, latest.size()));
    }

    private PaceHistory.@Nullable Pace baseline(long until) {
        return history.baseline(job.firstSeen() + tick.thresholds().warmUp, until, BASELINE_LAPS);
    }

    /** The start of the run of latest laps that is, all in all, furthest above this pace. */
    private long onset(double pace) {
        List<PaceHistory.TimedLap> laps = history.after(job.firstSeen() + tick.thresholds().warmUp);
        long onset = history.lastEnd();
        int sum = 0;
        int best = 0;
        for (int i = laps.size() - 1; i >= 0; i--) {
            sum += laps.get(i).pace() > pace ? 1 : -1;
            if (sum > best) {
                best = sum;
                onset = laps.get(i).start();
            }
        }
        return onset;
    }

    private long overlap(LostTime slowdown) {
        LostTime stragglers = job.stragglers().stragglerCost();
        return stragglers == null ? 0 : Math.min(slowdown.micros(), stragglers.micros());
    }

    private long end(LostTime cost, String why) {
        long refund = cost.settle();
        incidents.charge(Kind.JOB_SLOWDOWN, job.cost(cost.meanShare(), cost.micros()));
        incidents.clear(Kind.JOB_SLOWDOWN, why);
        job.stragglers().setSlowdownCost(null);
        return refund;
    }
}
