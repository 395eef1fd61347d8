package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.FrontierLags;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.Timesheet;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/**
 * Finds from heartbeats the rank that makes each step seconds longer. CoMMA times no call that ends 10 s after its enqueue,
 * so in such a job there may be no record left to compare.
 */
final class FrontierLagRule {
    /** With shorter laps, CoMMA still times the calls. */
    private static final long MIN_LAP = 8 * SECOND;
    /** Heartbeats prove only part of a lag, and a slow GPU's CPU is late for only part of the step. */
    private static final double MIN_OF_THE_LOSS = 0.05;

    private static final double MIN_OCCASIONS = 2.5;
    /** A rank with more than this part of the greatest lag is not just waiting. */
    private static final double MAX_WAITING = 0.3;

    private final TrainingJob job;
    private final Tick tick;

    FrontierLagRule(TrainingJob job, Tick tick) {
        this.job = job;
        this.tick = tick;
    }

    /** Takes in this second's heartbeats, and says whether there were any that matter. */
    boolean update() {
        FrontierLags lags = job.stragglers().frontierLags();
        lags = job.stragglers().pace().longestLateLap() < MIN_LAP ? null : lags == null ? new FrontierLags() : lags;
        job.stragglers().setFrontierLags(lags);
        return lags != null && lags.update(job, tick.now());
    }

    /** The ranks that are behind, if they are all on one node and explain the job's loss. */
    List<SlowRank> find() {
        FrontierLags lags = job.stragglers().frontierLags();
        if (lags == null
                || job.nodeCount() < 2
                || !job.processes(process -> lags.of(process) == null
                                || process.work() == null
                                || process.stage() != TrainingProcess.NO_STAGE)
                        .isEmpty()) {
            return List.of();
        }
        ToDoubleFunction<TrainingProcess> meanLag =
                process -> Objects.requireNonNull(lags.of(process)).meanMicros();
        TrainingProcess latest = Collections.max(job.processes(), Comparator.comparingDouble(meanLag));
        FrontierLags.Lag lag = Objects.requireNonNull(lags.of(latest));
        List<TrainingProcess> behind =
                job.processes(process -> meanLag.applyAsDouble(process) > MAX_WAITING * lag.meanMicros());
        if (lag.occasions() < MIN_OCCASIONS || TrainingJob.countNodes(behind) != 1) {
            return List.of();
        }
        Loss loss = Loss.clear(job, tick.thresholds());
        if (loss == null || !explains(latest, lag, loss)) {
            return List.of();
        }
        return behind.stream()
                .map(process -> SlowRank.lateHost(
                        process, loss.since(), lag.lastBehindAt(), loss.share(), lag.microsWhenBehind()))
                .toList();
    }

    private boolean explains(TrainingProcess process, FrontierLags.Lag lag, Loss loss) {
        double step = loss.stepMicros(job);
        List<Timesheet.Row> before =
                Objects.requireNonNull(process.work()).timesheet().rows(loss.healthyFrom(), loss.since());
        // A CPU that already trailed by half a step, at no cost, trails by more when the steps grow.
        boolean trailed = !before.isEmpty() && 2 * Timesheet.Row.sum(before).meanLateness() > (1 - loss.share()) * step;
        return 2 * loss.share() >= 1 && loss.isSteady() && lag.meanMicros() >= MIN_OF_THE_LOSS * step && !trailed;
    }
}
