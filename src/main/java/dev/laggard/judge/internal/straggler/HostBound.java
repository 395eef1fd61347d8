package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Node;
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

    /** A rank that trails has at least this part of a loss that it caused. More is a lead, seen again at every call. */
    private static final double MIN_PART = 0.8;

    /** As every GPU slows, the CPUs' leads take some steps to settle. */
    private static final double MIN_OCCASIONS = 2 * Loss.CLEAR_OCCASIONS;

    /** Under slow storage the other nodes' CPUs fall behind too, by more than this part of what a step loses. */
    private static final double MAX_FALLING_BEHIND = 0.35;

    /** A slow host's loss is spread this evenly over its laps. Slow storage's is not, though a few laps can seem so. */
    private static final double EVEN = 0.85;

    private static final int MIN_EVEN_LAPS = 14;

    private HostBound() {}

    /** Whether a rank that trails can be held to have caused a loss. Slow storage too makes one trail. */
    static boolean canExplain(TrainingProcess process, LossAccount account, TrainingJob job) {
        Loss loss = account.loss();
        boolean isEven = loss.laps() >= MIN_EVEN_LAPS && loss.occasions() >= EVEN * loss.laps();
        return account.part(process) >= MIN_PART
                && account.occasions(process) >= MIN_OCCASIONS
                && account.worstOfEachNode().stream().anyMatch(entry -> entry.part() <= LossAccount.MAX_WAITING_PART)
                && (isEven || (loss.comesInLumps() && trailsAlone(process.node(), account, job)));
    }

    private static boolean trailsAlone(Node node, LossAccount account, TrainingJob job) {
        double behind =
                MAX_FALLING_BEHIND * account.loss().share() * account.loss().stepMicros(job);
        return account.greatestRival(other -> other.node() != node) <= LossAccount.MAX_WAITING_PART
                && account.entries().stream()
                        .allMatch(other -> other.process().node() == node || other.addedLateness() <= behind);
    }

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
            if (trails) {
                job.stragglers().noteHostBound(window.end());
            }
        }
    }

    /** Whether every GPU now trails its CPU, in a job whose ranks all have the same work. */
    static boolean hasEnded(TrainingJob job) {
        return job.processes().stream().allMatch(process -> {
            WorkState state = process.work();
            return state != null
                    && state.hostBound() < MARGIN / 2
                    && state.dataExcuse() == null
                    && process.stage() == TrainingProcess.NO_STAGE;
        });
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
