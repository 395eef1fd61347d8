package dev.laggard.benchmarks.accuracy;

import dev.laggard.simulate.Algorithm;
import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;

/** Draws the layout and habits of a job of some shape, with at least two nodes. */
final class RandomJob {
    /** An all-to-all has two records for each peer, so larger groups cost too much to simulate. */
    private static final int MAX_GROUP = 32;
    /** Longer steps keep a large job's calls a second, over all its ranks, under this. */
    private static final double MAX_JOB_CALLS = 20_000;
    /** Calls a second on each rank in public traces: ResNet, recommenders, Megatron, many small buckets. */
    private static final int[] REAL_RATES = {30, 130, 130, 250, 250, 1_150};

    /** What a fault needs of the layout. Unless it says otherwise there are at least two replicas. */
    enum Layout {
        ANY,
        /** Each rank exchanges data with at least two other nodes. Between two, nothing tells which NIC is slow. */
        WIDE,
        /** Each node is one pipeline stage. */
        NODE_A_STAGE
    }

    final SplittableRandom random;
    final Shape shape;
    final Scenario scenario;
    final int ranks;
    final int nodes;
    private final List<String> habits = new ArrayList<>();
    private final List<Fault> faults = new ArrayList<>();
    private int stages = 1;
    private double step = 2;
    private boolean holdsGpus = true;

    /** The size is a power of two. Some jobs get one node more, for trees over an odd number. */
    RandomJob(SplittableRandom random, Shape shape, int size, Layout layout) {
        this.random = random;
        this.shape = shape;
        boolean wide = layout == Layout.WIDE;
        int even = switch (shape) {
            case ALL_TO_ALL_ONLY -> Math.min(size, MAX_GROUP / 2);
            case PAIRS -> size <= 16 && !wide ? 2 : size;
            default -> size;
        };
        int gpus = Math.min(even / (wide ? 4 : 2), even >= 256 ? 8 : oneOf(2, 4, 4, 8, 8));
        nodes = even / gpus + (!shape.isMegatron() && even > 2 && chance(0.25) ? 1 : 0);
        ranks = nodes * gpus;
        scenario = parallelism(gpus, layout).gpusPerNode(gpus).promptPulses().seed(random.nextLong());
        if (!shape.isSerial()) {
            scenario.overlap();
        }
        drawHabits();
        drawNetwork();
    }

    private Scenario parallelism(int gpus, Layout layout) {
        return switch (shape) {
            case SERIAL_DDP, DDP, CPU_BOUND -> Scenario.ddp(nodes);
            case SERIAL_FSDP, FSDP -> Scenario.fsdp(nodes).prefetch(oneOf(1, 1, 2));
            case HSDP -> Scenario.hsdp(nodes).groupsOf(nodes % 2 == 0 && nodes >= 8 && chance(0.3) ? 2 * gpus : gpus);
            case SERIAL_MEGATRON, MEGATRON, INTERLEAVED, CONTEXT -> megatron(gpus, layout);
            case MOE -> Scenario.moe(nodes).groupsOf(group(gpus));
            case HIDDEN_MOE -> Scenario.moe(nodes).groupsOf(group(gpus)).hiddenAllToAll();
            case RECOMMENDER -> Scenario.recommender(nodes).groupsOf(group(gpus));
            case ALL_TO_ALL_ONLY -> routed().allToAllOnly();
            case PAIRS -> routed().groupsOf(2);
        };
    }

    private Scenario routed() {
        return chance(0.5) ? Scenario.moe(nodes) : Scenario.recommender(nodes);
    }

    private int group(int gpus) {
        return oneOf(IntStream.of(gpus, 2 * gpus, ranks)
                .filter(size -> ranks % size == 0 && size <= MAX_GROUP)
                .toArray());
    }

    private Scenario megatron(int gpus, Layout layout) {
        int context = shape == Shape.CONTEXT ? oneOf(2, 2, 4) : 1;
        int maxStages = layout == Layout.WIDE ? nodes / 2 : ranks;
        int tensor = gpus;
        stages = nodes;
        while (layout != Layout.NODE_A_STAGE) {
            tensor = oneOf(1, 2, 4, 8, gpus);
            stages = shape == Shape.INTERLEAVED ? oneOf(2, 4, 4, 8) : oneOf(1, 2, 2, 4, 4, 8);
            int split = tensor * stages;
            if (tensor <= gpus && stages <= maxStages && split * context > 1 && split * Math.max(2, context) <= ranks) {
                break;
            }
        }
        Scenario megatron = Scenario.megatron(nodes, tensor, stages).context(context);
        draw("microbatches", Math.max(4, stages), count -> megatron.microbatches((int) count));
        if (stages > 1) {
            sometimes(0.3, "last stage", 1.05, 1.35, megatron::lastStage);
        }
        if (shape == Shape.INTERLEAVED) {
            megatron.interleave(2);
        } else if (stages > 1) {
            sometimes(0.2, "GPipe", megatron::gpipe);
        }
        return megatron;
    }

    private void drawHabits() {
        if (shape == Shape.CPU_BOUND) {
            draw("CPU load", between(1.05, 1.5), scenario.cpuBound()::cpuLoad);
        } else {
            draw("run-ahead", oneOf(0, 3, 6, 12, 50, Scenario.WHOLE_STEP), items -> scenario.runAhead((int) items));
        }
        if (shape != Shape.CPU_BOUND && !shape.isSerial()) {
            sometimes(0.2, "no step sync", scenario::withoutStepSync);
            sometimes(0.3, "CPU load", 0.2, 0.9, scenario::cpuLoad);
        }
        if (shape.usesAllToAll()) {
            draw("uneven splits", scaleBetween(0.03, 0.25), scenario::unevenSplits);
        }
        draw("jitter", between(0.005, 0.03), scenario::jitter);
        sometimes(0.2, "uneven batches", 0.02, 0.06, scenario::unevenBatches);
        sometimes(0.3, "warm-up", 1, 10, scenario::warmUp);
        sometimes(0.15, "clock spread", 0.05, 1, scenario::clockSpread);
        if (chance(0.1)) {
            scenario.jsonHeartbeats();
        }
    }

    private void drawNetwork() {
        Algorithm algorithm =
                Trials.any(random, List.of(Algorithm.RING, Algorithm.RING, Algorithm.TREE, Algorithm.NVLS_TREE));
        scenario.algorithm(algorithm);
        if (algorithm != Algorithm.NVLS_TREE && chance(0.15)) {
            scenario.sockets();
        }
        sometimes(0.5, "traffic", 0.5, 3, scenario::traffic);
    }

    /** Sets the step, or a longer one where the job would cost too much to simulate. */
    double step(double wanted) {
        double calls = ranks * scenario.step(wanted).build().callsPerSecond() * wanted;
        step = wanted;
        while (calls / step > MAX_JOB_CALLS && step < 4 && ranks < Trials.HUGE_RANKS) {
            step *= 2;
        }
        return draw("step", step, scenario::step);
    }

    double step() {
        return step;
    }

    /** Adds layers until each rank makes as many calls as in a real job. The step must have been set. */
    void useRealRate() {
        double wanted = Math.min(oneOf(REAL_RATES), MAX_JOB_CALLS / ranks);
        double withTwo = scenario.layers(2).build().callsPerSecond();
        double perLayer = (scenario.layers(4).build().callsPerSecond() - withTwo) / 2;
        scenario.layers((int) Math.max(2, 2 + Math.round((wanted - withTwo) / perLayer)));
        habits.add(Math.round(scenario.build().callsPerSecond()) + " calls a second");
    }

    /** Whether a node may be all of a stage, so that only its past can show it to be slow. */
    boolean hasNodeWideStages() {
        return stages >= nodes;
    }

    void with(Fault... more) {
        faults.addAll(List.of(more));
        scenario.with(more);
    }

    void releasesGpus() {
        holdsGpus = false;
    }

    Trial trial(Section section, long seed, Profile profile, Trouble trouble) {
        if (profile == Profile.FULL) {
            scenario.full();
        }
        return new Trial(
                section,
                seed,
                profile,
                scenario.build(),
                shape,
                trouble,
                List.copyOf(faults),
                step,
                holdsGpus,
                String.join(", ", habits));
    }

    double draw(String habit, double value, DoubleFunction<Scenario> setter) {
        habits.add(String.format(Locale.ROOT, value == Math.rint(value) ? "%s %.0f" : "%s %.3f", habit, value));
        var unused = setter.apply(value);
        return value;
    }

    void sometimes(double chance, String habit, double min, double max, DoubleFunction<Scenario> setter) {
        if (chance(chance)) {
            draw(habit, between(min, max), setter);
        }
    }

    void sometimes(double chance, String habit, Runnable setter) {
        if (chance(chance)) {
            habits.add(habit);
            setter.run();
        }
    }

    boolean chance(double chance) {
        return random.nextDouble() < chance;
    }

    double between(double min, double max) {
        return random.nextDouble(min, max);
    }

    /** Each doubling is as likely as the next. */
    double scaleBetween(double min, double max) {
        return min * Math.pow(max / min, random.nextDouble());
    }

    int oneOf(int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    int anyRank() {
        return random.nextInt(ranks);
    }

    int anyNode() {
        return random.nextInt(nodes);
    }
}
