package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Quantiles;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/**
 * Where the CPUs set the pace they drift apart, at no cost. The last one's calls follow its CPU, while the others' GPUs
 * catch up after each wait, and so seem quicker.
 */
final class HostBound {
    /** By this part of its gaps, a rank follows its CPU more than its peers do. Tuned on the scorecard. */
    private static final double MARGIN = 0.2;

    /** A part of the loss within this factor of 1 is the lost time itself. More is a lead, seen again at every call. */
    private static final double WITHIN = 1.25;

    /** Several nodes can trail in a loss that is spread this evenly over its laps. Slow storage is not. */
    private static final double EVEN = 0.85;

    private HostBound() {}

    /** @param part as a {@link LossAccount} gives it */
    static boolean isTheLossItself(double part) {
        return part >= 1 / WITHIN && part <= WITHIN;
    }

    /** Whether a rank that drifts can be held to have caused a loss. Slow storage too makes one trail, and costs little. */
    static boolean canExplain(TrainingProcess process, LossAccount account, Thresholds thresholds) {
        double part = account.part(process);
        Loss loss = account.loss();
        if (account.greatestRival(other -> other.node() != process.node()) > HoldupFinder.MAX_WAITING_PART
                && loss.occasions() < EVEN * loss.laps()) {
            return false;
        }
        return isTheLossItself(part)
                ? loss.share() >= thresholds.minSlowdown
                        && loss.occasions() >= Loss.CLEAR_OCCASIONS
                        && account.waitingPart(process) <= HoldupFinder.MAX_WAITING_PART
                : part > 1
                        && loss.share() >= 2 * thresholds.minSlowdown
                        && loss.occasions() >= 2 * Loss.CLEAR_OCCASIONS
                        && (loss.isSteady() || loss.comesInLumps());
    }

    /** Notes whether any rank follows its CPU more than the others. Which one that is changes as they drift. */
    static void review(TrainingJob job, Window window) {
        double most = window.samples().stream()
                .mapToDouble(sample -> sample.state().hostBound())
                .max()
                .orElse(0);
        if (most > MARGIN
                && most
                                - Quantiles.sampled(
                                                window.samples(),
                                                sample -> sample.state().hostBound())
                                        .lowerMedian()
                        > MARGIN) {
            job.stragglers().noteHostBound(window.end());
        }
    }

    static boolean includesAny(TrainingJob job) {
        return includesAny(job.processes(), job);
    }

    /** Whether some rank of the process's node does now. */
    static boolean includes(TrainingProcess process, TrainingJob job) {
        return includesAny(process.node().processes(), job);
    }

    private static boolean includesAny(Collection<TrainingProcess> some, TrainingJob job) {
        List<WorkState> all = job.processes().stream()
                .map(TrainingProcess::work)
                .filter(Objects::nonNull)
                .toList();
        double most = some.stream()
                .map(TrainingProcess::work)
                .filter(Objects::nonNull)
                .mapToDouble(WorkState::hostBound)
                .max()
                .orElse(0);
        return most - Quantiles.sampled(all, WorkState::hostBound).lowerMedian() > MARGIN;
    }
}
