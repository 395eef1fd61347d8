package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Tells when the nodes that took a loss are a group which the program, and no machine, may have slowed. */
record ProgramChange(TrainingJob job, LossAccount account) {
    /** A stage's test against its own past at this part of its threshold shows that it is slower at every call site. */
    private static final double STIRRING = 0.1;

    /** More machines than this hardly fail at one moment, and on just the nodes of one stage. */
    private static final int MAX_NODES_OF_A_STAGE = 2;

    /**
     * All the nodes of a pipeline stage may have been given more to do, or be the ones that wait for storage. Neighbours
     * may be waiting for one of them in an all-to-all that has no record.
     */
    boolean mayExplain(List<LossAccount.Entry> suspects) {
        Set<Node> nodes = suspects.stream().map(entry -> entry.process().node()).collect(Collectors.toSet());
        Predicate<List<TrainingProcess>> areAllSuspected =
                some -> !some.isEmpty() && some.stream().allMatch(process -> nodes.contains(process.node()));
        for (LossAccount.Entry suspect : suspects) {
            TrainingProcess process = suspect.process();
            List<TrainingProcess> stage = job.processes(other -> other.stage() == process.stage());
            if (areAllSuspected.test(CommonExcess.unseenGroup(process, stage))
                    || (areAllSuspected.test(stage) && !isAMachinesFault(suspect, stage, nodes.size()))) {
                return true;
            }
        }
        return false;
    }

    private boolean isAMachinesFault(LossAccount.Entry suspect, List<TrainingProcess> stage, int nodes) {
        TrainingProcess process = suspect.process();
        // Slow storage would show in the first stage. Two lone ranks may be a pair of experts, and no pipeline.
        boolean isALaterStage =
                process.stage() > 0 && stage.size() > 1 && account.loss().isSteady();
        return isSlowerEverywhere(process)
                ? TrainingJob.countNodes(stage) <= MAX_NODES_OF_A_STAGE
                : nodes == 1 && (isALaterStage || slowsAnotherStage(suspect));
    }

    private boolean slowsAnotherStage(LossAccount.Entry suspect) {
        TrainingProcess process = suspect.process();
        return account.greatestPart(other -> other.node() == process.node() && other.stage() != process.stage())
                >= Culprits.MIN_LEAD * suspect.part();
    }

    private boolean isSlowerEverywhere(TrainingProcess process) {
        int role = Window.role(process, Objects.requireNonNull(process.work()));
        return job.stragglers().group(role).drift().hasReached(STIRRING);
    }
}
