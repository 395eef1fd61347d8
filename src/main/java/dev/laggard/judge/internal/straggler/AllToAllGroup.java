package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.PipelineStages;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * The other ranks that a process exchanges with in an uneven all-to-all. They wait there for a slow host or GPU among them.
 * If they all look as slow as it does, their group only runs behind the job's others, or is one slow node.
 */
record AllToAllGroup(List<TrainingProcess> partners) {
    /** A rank that waits has under half of its culprit's excess. Tuned on the scorecard. */
    private static final double ALIKE = 0.6;

    /** This part of them may be less slow by chance. */
    private static final double EXCEPTIONS = 0.25;

    static AllToAllGroup of(TrainingProcess process) {
        WorkState state = process.work();
        boolean isUneven = state != null && state.dataExcuse() != null;
        return new AllToAllGroup(process.memberships().stream()
                .filter(member -> isUneven
                        && !member.isClosed()
                        && !member.sendPeers().isEmpty()
                        && !PipelineStages.isStage(member))
                .flatMap(member -> member.communicator().members().stream())
                .map(CommunicatorRank::process)
                .filter(partner -> partner != process && partner.work() != null)
                .distinct()
                .toList());
    }

    /** Whether nearly all have about this much, or more, of what is measured. NaN counts as none. */
    boolean shares(double excess, ToDoubleFunction<TrainingProcess> measure) {
        long below = partners.stream()
                .filter(partner -> !(measure.applyAsDouble(partner) >= ALIKE * excess))
                .count();
        return !partners.isEmpty() && below <= EXCEPTIONS * partners.size();
    }
}
