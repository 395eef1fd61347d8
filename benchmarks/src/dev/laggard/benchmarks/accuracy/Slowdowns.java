package dev.laggard.benchmarks.accuracy;

import dev.laggard.benchmarks.accuracy.RandomJob.Layout;
import dev.laggard.benchmarks.accuracy.Trials.Drawn;
import dev.laggard.simulate.Fault;
import java.util.List;
import java.util.SplittableRandom;

/** Draws jobs that slow down. Times are seconds. */
final class Slowdowns {
    static final List<Integer> SLIGHT_PERCENTS = List.of(1, 2, 3, 4, 5, 6, 8, 10);

    /** One job in this many is FSDP on 4,096 or 8,192 ranks. */
    private static final int HUGE_EVERY = 149;

    private static final double STEADY_SECONDS = 120;
    /** How long a job runs on after its slowdown has ended, for the incident to clear. */
    private static final double AFTER_SECONDS = 120;
    /** An intermittent fault runs for at least this many of its periods, and this long. */
    private static final int MIN_PERIODS = 8;

    private static final double MIN_INTERMITTENT_SECONDS = 300;
    /** Jobs that run for longer than the others are no larger than this. */
    private static final int MAX_LONG_RANKS = 128;

    private Slowdowns() {}

    static Drawn draw(long seed, SplittableRandom random, int maxRanks) {
        if (seed % HUGE_EVERY == 0) {
            return huge(seed / HUGE_EVERY, random, maxRanks);
        }
        Trouble trouble = Trouble.draw(Section.SLOWDOWNS, random);
        RandomJob job = job(trouble, random, Trials.size(random, maxRanks));
        Trials.pace(job);
        job.sometimes(0.1, "rebuilt every", 20, 60, job.scenario::rebuildEvery);
        boolean needsPast = trouble == Trouble.SEVERAL_NODES
                || (job.hasNodeWideStages() && (trouble == Trouble.SLOW_NODE || trouble == Trouble.WHOLE_STAGE));
        double onset = job.chance(0.1) && !needsPast ? 0 : onset(job);
        if (trouble.isIntermittent()) {
            intermittent(trouble, job, onset);
        } else {
            double lasts = trouble == Trouble.VERY_SLOW ? 2 * STEADY_SECONDS : STEADY_SECONDS;
            boolean ends = job.chance(0.3) && job.ranks <= MAX_LONG_RANKS;
            double until = ends ? onset + lasts + job.between(0, STEADY_SECONDS) : Double.POSITIVE_INFINITY;
            steady(trouble, job)
                    .forEach(fault -> job.with(fault.at(onset + fault.at()).until(until)));
            job.scenario.seconds(ends ? until + AFTER_SECONDS : onset + lasts);
        }
        return new Drawn(job, trouble);
    }

    /** Late enough for a healthy past of some twenty steps. */
    private static double onset(RandomJob job) {
        return job.between(45, 60) * Math.max(1, job.step() / 2);
    }

    /** The few huge jobs take turns at their sizes and faults. */
    private static Drawn huge(long turn, SplittableRandom random, int maxRanks) {
        int size = Math.min(maxRanks, turn % 4 == 0 ? 2 * Trials.HUGE_RANKS : Trials.HUGE_RANKS);
        RandomJob job = new RandomJob(random, Shape.FSDP, size, Layout.WIDE);
        Trouble trouble = turn % 4 == 1 ? Trouble.SLOW_NIC : Trouble.SLOW_GPU;
        job.step(2);
        double onset = onset(job);
        // At the usual chance, some rank of so many would collect garbage in every step.
        job.scenario.traffic(1).gcChance(0).seconds(onset + STEADY_SECONDS);
        job.with(steady(trouble, job).get(0).at(onset));
        return new Drawn(job, trouble);
    }

    private static RandomJob job(Trouble trouble, SplittableRandom random, int size) {
        Shape shape = Trials.any(random, Shape.ALL);
        return switch (trouble) {
            case SLOW_NIC, SLOW_LINK, GPU_AND_NIC -> new RandomJob(random, shape, size, Layout.WIDE);
            case SEVERAL_NODES -> new RandomJob(random, shape, Math.min(size, 32), Layout.WIDE);
            case FLAPPING_NIC -> new RandomJob(random, shape, Math.min(size, MAX_LONG_RANKS), Layout.WIDE);
            case INTERMITTENT_GPU, INTERMITTENT_HOST ->
                new RandomJob(random, shape, Math.min(size, MAX_LONG_RANKS), Layout.ANY);
            case WHOLE_STAGE -> {
                Shape pipeline = Trials.any(random, List.of(Shape.SERIAL_MEGATRON, Shape.MEGATRON, Shape.INTERLEAVED));
                yield new RandomJob(random, pipeline, Math.min(size, 32), Layout.NODE_A_STAGE);
            }
            default -> new RandomJob(random, shape, size, Layout.ANY);
        };
    }

    /** Their starts count from the onset. */
    private static List<Fault> steady(Trouble trouble, RandomJob job) {
        int rank = job.anyRank();
        int node = job.anyNode();
        double compute = job.scaleBetween(1.1, 1.6);
        double wire = job.scaleBetween(3, 12);
        double wait = job.between(12, 25);
        return switch (trouble) {
            case SLOW_GPU -> List.of(Fault.slowGpu(rank, compute));
            case SLOW_NODE, WHOLE_STAGE -> List.of(Fault.slowNode(node, compute));
            case SLOW_HOST -> List.of(Fault.slowHost(rank, (compute - 1) * job.step()));
            case SLOW_NIC -> List.of(Fault.slowNic(rank, wire));
            case SLOW_LINK -> List.of(Fault.slowLink(rank, wire));
            case VERY_SLOW ->
                List.of(job.chance(0.5) ? Fault.slowHost(rank, wait) : Fault.slowGpu(rank, 1 + wait / job.step()));
            case GPU_AND_NIC ->
                List.of(
                        Fault.slowGpu(rank, compute),
                        Fault.slowNic((rank + job.ranks / 2) % job.ranks, wire).at(job.between(0, 15)));
            // Alike, since a node that is less slow than another costs nothing.
            case SEVERAL_NODES ->
                job.random.ints(0, job.nodes).distinct().limit(job.nodes < 8 ? 2 : 3).boxed().toList().stream()
                        .map(slow -> Fault.slowNode(slow, compute * job.between(1, 1.02)))
                        .toList();
            default -> throw new IllegalArgumentException(trouble + " is no steady slowdown");
        };
    }

    private static void intermittent(Trouble trouble, RandomJob job, double onset) {
        Fault fault = switch (trouble) {
            case INTERMITTENT_GPU -> Fault.slowGpu(job.anyRank(), job.scaleBetween(1.6, 3));
            case INTERMITTENT_HOST -> Fault.slowHost(job.anyRank(), job.scaleBetween(0.6, 2) * job.step());
            default -> Fault.slowNic(job.anyRank(), job.scaleBetween(6, 20));
        };
        double period;
        if (trouble != Trouble.FLAPPING_NIC && job.chance(0.5)) {
            int steps = job.oneOf(4, 8, 8, 10);
            period = steps * job.step();
            job.with(fault.oneStepIn(steps).at(onset));
        } else {
            period = job.between(20, 60);
            job.with(fault.bursts(period, job.between(0.2, 0.4) * period).at(onset));
        }
        job.scenario.seconds(onset + Math.max(MIN_INTERMITTENT_SECONDS, MIN_PERIODS * period));
    }

    static Drawn jobWide(SplittableRandom random, int maxRanks) {
        Trouble trouble = Trouble.draw(Section.JOB_WIDE, random);
        Shape shape = Trials.any(random, trouble == Trouble.HOT_EXPERT ? Shape.where(Shape::usesAllToAll) : Shape.ALL);
        int size = Trials.size(random, Math.min(maxRanks, 64));
        RandomJob job = new RandomJob(random, shape, size, trouble == Trouble.SLOW_UPLINK ? Layout.WIDE : Layout.ANY);
        double step = Trials.pace(job);
        double onset = trouble != Trouble.EVERYONE_SLOWS && job.chance(0.2) ? 0 : 2 * onset(job);
        Fault fault = switch (trouble) {
            // The first rack, which has at least two nodes.
            case SLOW_UPLINK -> Fault.slowUplink(0, job.scaleBetween(3, 12));
            case SLOW_STORAGE -> Fault.slowStorage(job.scaleBetween(0.03, 0.3) * step);
            case HOT_EXPERT -> Fault.hotExpert(job.anyRank(), job.scaleBetween(1.5, 4));
            default -> Fault.everyoneSlows(job.scaleBetween(1.15, 2));
        };
        job.with(fault.at(onset));
        job.scenario.seconds(onset + 400);
        return new Drawn(job, trouble);
    }

    static int slightPercent(long seed) {
        return SLIGHT_PERCENTS.get(Math.floorMod(seed / Trial.COMPARED_EVERY, SLIGHT_PERCENTS.size()));
    }

    static Drawn slight(long seed, SplittableRandom random, int maxRanks) {
        Shape shape = Trials.any(random, Shape.where(any -> any != Shape.CPU_BOUND));
        RandomJob job = new RandomJob(random, shape, Math.min(maxRanks, 32), Layout.ANY);
        job.step(2);
        double onset = onset(job);
        job.with(Fault.slowGpu(job.anyRank(), 1 + slightPercent(seed) / 100.0).at(onset));
        job.scenario.seconds(onset + 300);
        return new Drawn(job, Trouble.SLOW_GPU);
    }
}
