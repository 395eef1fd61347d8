package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Quantiles;
import java.util.Collection;

/**
 * Where the CPUs set the pace they drift apart, at no cost. The last one's calls follow its CPU, while the others' GPUs
 * catch up after each wait, and so seem quicker.
 */
final class HostBound {
    /** By this part of its gaps, a rank follows its CPU more than its peers do. Tuned on the scorecard. */
    private static final double MARGIN = 0.2;

    private HostBound() {}

    /** Notes which ranks follow their CPUs more than the others do. That changes as they drift. */
    static void review(TrainingJob job, Window window) {
        if (window.samples().isEmpty()) {
            return;
        }
        double usual = Quantiles.sampled(
                        window.samples(), sample -> sample.state().hostBound())
                .lowerMedian();
        for (Window.Sample sample : window.samples()) {
            boolean trails = sample.state().hostBound() > usual + MARGIN;
            sample.state().noteTrailing(trails);
            if (sample.state().keepsTrailing()) {
                job.stragglers().noteHostBound(window.end());
            }
        }
        if (hasEnded(job)) {
            job.stragglers().noteGpuBound(window.end());
        }
    }

    /** Whether every GPU now trails its CPU, in a job whose ranks all have the same work. */
    private static boolean hasEnded(TrainingJob job) {
        return job.processes().stream().allMatch(process -> {
            WorkState state = process.work();
            return state != null && state.hostBound() < MARGIN / 2 && hasCommonWork(process);
        });
    }

    /** Whether some have been seen to, in a job whose ranks all have the same work. */
    static boolean mayDrift(TrainingJob job) {
        return job.stragglers().wasHostBoundBy(Long.MAX_VALUE)
                && job.processes().stream().allMatch(HostBound::hasCommonWork);
    }

    private static boolean hasCommonWork(TrainingProcess process) {
        WorkState state = process.work();
        return state != null && state.dataExcuse() == null && process.stage() == TrainingProcess.NO_STAGE;
    }

    /** Whether some rank of the process's node trails. */
    static boolean includes(TrainingProcess process) {
        return anyTrails(process.node().processes());
    }

    static boolean includesAny(TrainingJob job) {
        return anyTrails(job.processes());
    }

    private static boolean anyTrails(Collection<TrainingProcess> some) {
        return some.stream().map(TrainingProcess::work).anyMatch(state -> state != null && state.trails());
    }
}
