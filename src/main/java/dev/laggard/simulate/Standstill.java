package dev.laggard.simulate;

import dev.laggard.telemetry.OperationName;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Decides from the simulated truth, with no detector's rule, whether telemetry can place a hang on one node.
 *
 * <p>A death can be placed if heartbeats or pulses exist, and a wedged GPU if it has an XID or heartbeats count posted
 * bytes. A mismatched call can if heartbeats show it and its communicator has a majority. A stall can if no stall of a
 * rank on another node, at any point of the step, would leave every heartbeat counter of the job just as it is.
 */
final class Standstill {
    private static final double NEVER = Double.POSITIVE_INFINITY;
    /** A stall reaches every CPU within this many steps, counting its own. */
    private static final int MAX_STEPS_TO_SPREAD = 5;

    private final Job job;
    private final List<Turn> turns;
    /** By stage and task: how many of the tasks before it move a heartbeat's counters. The last is the step's total. */
    private final int[][] countedBefore;

    private final int[] counted;
    private final Set<Group> mismatched = EnumSet.noneOf(Group.class);
    private boolean evaluating;

    private Standstill(Attempt attempt, Plan plan) {
        job = attempt.job();
        turns = Turn.ofStep(job, true);
        Reporting reporting = plan.reporting();
        countedBefore = new int[job.pipeline()][];
        Arrays.setAll(countedBefore, stage -> countedBefore(Program.of(job, stage, true), reporting));
        counted = new int[job.ranks()];
        Training training = new Training(attempt, (rank, call) -> {
            boolean inStep = call.member().group() != Group.WORLD && !evaluating;
            if (inStep && !call.name().isPointToPoint() && reporting.records(call.name(), call.bytes())) {
                counted[rank]++;
            }
            if (call.name() == OperationName.REDUCE) {
                mismatched.add(call.member().group());
            }
        });
        while (training.settledUntil() < plan.seconds()) {
            evaluating = training.evaluatesNext();
            training.step();
        }
    }

    static boolean canBePlaced(Plan plan) {
        return plan.faults().stream()
                .filter(fault -> fault.type().stops())
                .min(Comparator.comparingDouble(Fault::at))
                .map(fault -> canBePlaced(fault, plan))
                .orElse(false);
    }

    private static boolean canBePlaced(Fault fault, Plan plan) {
        Reporting reporting = plan.reporting();
        boolean countersMove = reporting.tap() && reporting.countsAt(plan.seconds());
        return switch (fault.type()) {
            case CRASH, EXCEPTION, NODE_LOSS -> reporting.tap() || reporting.pulses();
            case XID -> true;
            case WEDGE -> reporting.tap() && reporting.full();
            case MISMATCH -> countersMove && new Standstill(plan.attemptAt(fault.at()), plan).hasMajority();
            case STALL -> countersMove && new Standstill(plan.attemptAt(fault.at()), plan).isUnique(fault.target());
            default -> false;
        };
    }

    private static int[] countedBefore(List<Task> program, Reporting reporting) {
        int[] before = new int[program.size() + 1];
        for (int i = 0; i < program.size(); i++) {
            boolean counts = program.get(i).item() instanceof Item.Collective call
                    && reporting.records(call.name(), call.bytes());
            before[i + 1] = before[i] + (counts ? 1 : 0);
        }
        return before;
    }

    private boolean hasMajority() {
        return mismatched.stream().anyMatch(group -> group.size(job) > 2);
    }

    /** Replicas are alike, so the culprit's own, one far from it and the ends of its inner group stand for all. */
    private boolean isUnique(int culprit) {
        int own = job.replica(culprit);
        int far = (own + job.replicas() / 2) % job.replicas();
        int first = own - own % job.inner();
        List<Integer> replicas = List.of(own, far, first, first + job.inner() - 1);
        return couldHaveStalled(culprit)
                && IntStream.range(0, job.ranks())
                        .filter(rank -> job.node(rank) != job.node(culprit) && replicas.contains(job.replica(rank)))
                        .noneMatch(this::couldHaveStalled);
    }

    private boolean couldHaveStalled(int rank) {
        int[] before = countedBefore[job.stage(rank)];
        int tasks = before.length - 1;
        int perStep = Math.max(1, before[tasks]);
        for (int step = Math.max(0, counted[rank] / perStep - 1); step <= counted[rank] / perStep; step++) {
            for (int task = 0; task < tasks; task++) {
                if (step * before[tasks] + before[task] == counted[rank] && leavesSameCounters(rank, step, task)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Plays the job on with no durations, so a time is either next to nothing or never, and compares the counters. */
    private boolean leavesSameCounters(int stalled, int stalledStep, int stalledTask) {
        int tasks = Arrays.stream(countedBefore)
                .mapToInt(before -> before.length)
                .max()
                .orElseThrow();
        Timeline timeline = new Timeline(job.ranks(), tasks);
        int width = job.ranksPerStage();
        int running = job.ranks();
        boolean[] stopped = new boolean[job.ranks()];
        for (int step = stalledStep; running > 0 && step < stalledStep + MAX_STEPS_TO_SPREAD; step++) {
            for (Turn turn : turns) {
                for (Turn.Part part : turn.parts()) {
                    int[] before = countedBefore[part.stage()];
                    int count = step * before[before.length - 1] + before[part.index()];
                    for (int rank = part.stage() * width; rank < (part.stage() + 1) * width; rank++) {
                        boolean stalls = rank == stalled && part.index() == stalledTask;
                        double time = stalls ? NEVER : timeline.ready(rank, part.task());
                        if (time == NEVER ? !stopped[rank] && count != counted[rank] : count > counted[rank]) {
                            return false;
                        }
                        running -= time == NEVER && !stopped[rank] ? 1 : 0;
                        stopped[rank] = time == NEVER;
                        timeline.enqueue(rank, part.task(), time);
                    }
                }
                spread(turn, timeline);
                turn.parts().forEach(part -> timeline.finish(part.task(), part.index(), part.stage() * width, width));
            }
            if (job.habits().stepSync()) {
                timeline.synchronize();
            }
        }
        return running == 0;
    }

    /** A task ends only if all the ranks that it involves reach it. */
    private void spread(Turn turn, Timeline timeline) {
        Turn.Part lead = turn.parts().get(0);
        int width = job.ranksPerStage();
        Item item = lead.item();
        Group group = item instanceof Item.Collective call
                ? call.group()
                : item instanceof Item.Shuffle ? Group.INNER : Group.PIPELINE;
        int size = group == Group.PIPELINE ? turn.parts().size() : group.size(job);
        int stride = item instanceof Item.Exchange pair ? (pair.peerStage() - lead.stage()) * width : group.stride(job);
        boolean ring = item instanceof Item.Shuffle shuffle && shuffle.pattern() == Item.Pattern.RING;
        for (int first = lead.stage() * width; first < (lead.stage() + 1) * width; first++) {
            if (group != Group.PIPELINE && group.localRank(job, first) != 0) {
                continue;
            }
            double all = 0;
            for (int place = 0; place < size; place++) {
                all = Timeline.later(all, timeline.reached[first + place * stride]);
            }
            for (int place = 0; place < size; place++) {
                double end = ring ? 0 : all;
                for (int near = place + size - 1; ring && near <= place + size + 1; near++) {
                    end = Timeline.later(end, timeline.reached[first + near % size * stride]);
                }
                timeline.end[first + place * stride] = end;
            }
        }
    }
}
