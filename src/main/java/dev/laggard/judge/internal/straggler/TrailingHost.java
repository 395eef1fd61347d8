package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;

/** Tells a slow host from a CPU that only trails, in a job that is {@link HostBound}. */
final class TrailingHost {
    /** A rank that trails has at least this part of a loss that it caused. More is a lead, seen again at every call. */
    private static final double MIN_PART = 0.8;

    /** As every GPU slows, the CPUs' leads take some steps to settle. */
    private static final double MIN_OCCASIONS = 2 * Loss.CLEAR_OCCASIONS;

    /** Under slow storage the other nodes' CPUs fall behind too, by more than this part of what a step loses. */
    private static final double MAX_FALLING_BEHIND = 0.35;

    /** A slow host's loss is spread this evenly over its laps. Slow storage's is not, though a few laps can seem so. */
    private static final double EVEN = 0.85;

    private static final int MIN_EVEN_LAPS = 14;

    private TrailingHost() {}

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
}
