package dev.laggard.simulate;

import static dev.laggard.simulate.Timeline.later;

import java.util.Arrays;
import java.util.List;

/**
 * Plays an attempt one step at a time: when each rank enqueues, reaches and ends each call.
 *
 * <p>A rank has a CPU, which may run a set number of tasks ahead of its GPU, and several streams. What never happens
 * has an infinite time, so a hang spreads by plain arithmetic. Faults never change how many random numbers are drawn,
 * so a run without them has the same noise.
 */
final class Training {
    private static final double NEVER = Double.POSITIVE_INFINITY;
    /** The part of a step that is compute. The rest is transfers that nothing hides, and fetching a batch. */
    private static final double SERIAL_COMPUTE_SHARE = 0.87;

    private static final double OVERLAPPED_COMPUTE_SHARE = 0.94;
    private static final double SET_UP_SECONDS = 0.4;
    private static final int WARM_UP_STEPS = 3;
    private static final Task BARRIER = Task.alone(Item.Collective.tiny(Group.WORLD));

    private final Attempt attempt;
    private final Job job;
    private final Effects effects;
    private final Noise noise;
    private final List<Turn> trainingTurns;
    private final List<Turn> evaluationTurns;
    private final Timeline timeline;
    private final StepCalls calls;
    private final Routing routing;
    private final Collectives collectives;
    private final Transfers transfers;
    private final Member[][] members = new Member[Group.COUNT][];
    private final double[] gpuSpeed;
    private final double[] load;
    private final double computeSeconds;

    private long steps;
    private long trained;
    private long evaluationsLeft;
    private boolean evaluating;
    private double settledUntil;
    private double finishedAt = NEVER;

    Training(Attempt attempt, Call.Sink sink) {
        this.attempt = attempt;
        job = attempt.job();
        noise = new Noise(attempt.seed(), "training", 0);
        trainingTurns = Turn.ofStep(job, true);
        evaluationTurns = job.chores().evaluateEvery() == NEVER ? List.of() : Turn.ofStep(job, false);
        int tasks = 0;
        int maxCalls = 0;
        for (int stage = 0; stage < job.pipeline(); stage++) {
            List<Task> program = Program.of(job, stage, true);
            tasks = Math.max(tasks, program.size());
            maxCalls = Math.max(maxCalls, Program.maxCalls(job, program));
        }
        int ranks = job.ranks();
        effects = new Effects(attempt, tasks);
        timeline = new Timeline(ranks, tasks);
        gpuSpeed = new double[ranks];
        Arrays.setAll(timeline.cpu, rank -> attempt.start() + noise.between(1, 2));
        Arrays.setAll(gpuSpeed, rank -> noise.factor(0.004));
        Network network = new Network(job, effects, noise);
        calls = new StepCalls(ranks, maxCalls + 1, sink);
        routing = new Routing(attempt, effects);
        collectives = new Collectives(job, effects, timeline, network, noise, calls);
        transfers = new Transfers(job, effects, timeline, network, routing, calls);
        load = new double[job.replicas()];
        Job.Model model = job.model();
        double share = model.overlap() ? OVERLAPPED_COMPUTE_SHARE : SERIAL_COMPUTE_SHARE;
        double bubble = (job.pipeline() - 1.0) / model.interleave();
        double busy = share * model.microbatches() / (model.microbatches() + bubble);
        computeSeconds = job.stepSeconds() * busy / Math.max(1, job.habits().cpuLoad());
        settledUntil = attempt.start();
    }

    /** No call that the sink has yet to be given is enqueued before this time. */
    double settledUntil() {
        return settledUntil;
    }

    /** Whether the rank closes its communicators as it goes, as far as the steps played so far tell. */
    boolean closes(int rank) {
        return exitsCleanly(rank) || effects.abortsAtDeath(rank);
    }

    /** When the process goes, as far as the steps played so far tell. */
    double exit(int rank) {
        return exitsCleanly(rank) ? cleanExit(rank) : effects.death(rank);
    }

    private boolean exitsCleanly(int rank) {
        return isFinished() && cleanExit(rank) < effects.death(rank);
    }

    private double cleanExit(int rank) {
        return timeline.cpu[rank] + 0.4 + 0.15 * (rank % 7);
    }

    boolean isFinished() {
        return finishedAt != NEVER;
    }

    /** When the job ended its last step; infinite until then. */
    double finishedAt() {
        return finishedAt;
    }

    /** From when no collective of all ranks can end, as far as the steps played so far tell. */
    double brokenAt() {
        return effects.brokenAt();
    }

    boolean evaluatesNext() {
        return evaluationsLeft > 0;
    }

    /** Plays a step and returns when its last rank ended it. */
    double step() {
        effects.beginStep(steps);
        beginStep();
        double spread = job.habits().unevenBatches();
        Arrays.setAll(load, replica -> spread == 0 ? 1 : StrictMath.exp(spread * noise.bell()));
        routing.route(steps, settledUntil);
        for (Turn turn : evaluating ? evaluationTurns : trainingTurns) {
            play(turn);
        }
        calls.handOver();
        double last = 0;
        for (int rank = 0; rank < job.ranks(); rank++) {
            last = later(last, timeline.idle(rank));
        }
        finishedAt = last >= effects.finish() ? last : NEVER;
        if (job.habits().stepSync() || isFinished()) {
            timeline.synchronize();
        }
        double first = NEVER;
        for (double time : timeline.cpu) {
            first = Math.min(first, time);
        }
        settledUntil = isFinished() ? NEVER : first;
        steps++;
        return last;
    }

    /** Decides what kind of step comes, and does the chores that are due before it. */
    private void beginStep() {
        Job.Chores chores = job.chores();
        boolean wasEvaluating = evaluating;
        evaluating = evaluatesNext();
        if (evaluating != wasEvaluating) {
            timeline.synchronize();
        }
        if (evaluating) {
            evaluationsLeft--;
            return;
        }
        if (trained % job.steps(chores.rebuildEvery()) == 0) {
            Arrays.fill(members, 1, Group.COUNT, null);
            barrier(SET_UP_SECONDS);
        } else if (trained % job.steps(chores.rareAllReduceEvery()) == 0) {
            barrier(0);
        }
        if (++trained % job.steps(chores.evaluateEvery()) == 0) {
            evaluationsLeft = job.steps(chores.evaluateFor() / Program.FORWARD);
        }
    }

    /** A group's members. They are made at their first use, and again after a rebuild. */
    private Member[] members(Group group) {
        if (members[group.index()] == null) {
            long seed = attempt.seed()
                    + Math.max(0, trained - 1) / job.steps(job.chores().rebuildEvery());
            members[group.index()] = new Member[job.ranks()];
            Arrays.setAll(members[group.index()], rank -> Member.of(job, group, rank, seed));
        }
        return members[group.index()];
    }

    private void barrier(double setUp) {
        enqueue(BARRIER, 0, job.ranks());
        collectives.meet((Item.Collective) BARRIER.item(), members(Group.WORLD), 0, setUp);
        timeline.finish(BARRIER, -1, 0, job.ranks());
        timeline.synchronize();
    }

    private void play(Turn turn) {
        int width = job.ranksPerStage();
        for (Turn.Part part : turn.parts()) {
            enqueue(part.task(), part.stage() * width, width);
        }
        Turn.Part lead = turn.parts().get(0);
        Item item = lead.item();
        for (int rank = lead.stage() * width; rank < (lead.stage() + 1) * width; rank++) {
            if (item instanceof Item.Compute compute) {
                compute(rank, compute);
            } else if (item instanceof Item.Collective collective) {
                Member[] group = members(collective.group());
                if (group[rank].rank() == 0) {
                    collectives.meet(collective, group, rank, 0);
                }
            } else if (item instanceof Item.Exchange exchange) {
                int peer = rank + (exchange.peerStage() - lead.stage()) * width;
                transfers.exchange(exchange, members(Group.PIPELINE), rank, peer);
            } else if (item instanceof Item.Shuffle shuffle) {
                Member[] group = members(Group.INNER);
                if (group[rank].rank() == 0) {
                    transfers.shuffle(shuffle, group, rank);
                }
            } else {
                fetchBatch(rank);
            }
        }
        for (Turn.Part part : turn.parts()) {
            timeline.finish(part.task(), part.index(), part.stage() * width, width);
        }
    }

    private void enqueue(Task task, int first, int count) {
        for (int rank = first; rank < first + count; rank++) {
            double ready = timeline.ready(rank, task) + noise.between(40e-6, 260e-6);
            timeline.enqueue(rank, task, effects.resume(rank, ready, timeline));
        }
    }

    private void fetchBatch(int rank) {
        double collection = noise.between(0.1, 0.5);
        double delay = noise.uniform() < job.habits().gcChance() ? collection : 0;
        if (steps < WARM_UP_STEPS) {
            delay += job.habits().warmUpSeconds() / WARM_UP_STEPS * noise.between(0.2, 1);
        }
        double[] cpu = timeline.cpu;
        cpu[rank] += 0.004 * job.stepSeconds() * noise.factor(0.1) + delay + effects.hostDelay(rank, cpu[rank]);
    }

    private void compute(int rank, Item.Compute item) {
        Job.Habits habits = job.habits();
        boolean last = job.pipeline() > 1 && job.stage(rank) == job.pipeline() - 1;
        double usual = computeSeconds * item.share() * (last ? job.model().lastStage() : 1);
        double seconds = usual * (habits.unevenBatches() == 0 ? 1 : load[job.batch(rank)]) * gpuSpeed[rank];
        if (item.routedLayer() != Item.Compute.EVEN) {
            seconds *= routing.load(item.routedLayer(), rank);
        }
        double start = timeline.reached[rank];
        double end = start + seconds * noise.factor(habits.jitter()) * effects.computeFactor(rank, start);
        if (habits.cpuLoad() > 0) {
            // The item stands for many kernels, and the GPU cannot end before the last is launched.
            timeline.cpu[rank] += habits.cpuLoad() * usual * noise.factor(habits.jitter());
            end = later(end, timeline.cpu[rank] + Timeline.LAUNCH_SECONDS);
        }
        timeline.end[rank] = end < effects.wedge(rank) ? end : NEVER;
    }
}
