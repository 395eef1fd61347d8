package dev.laggard.benchmarks.accuracy;

import dev.laggard.benchmarks.accuracy.RandomJob.Layout;
import dev.laggard.benchmarks.accuracy.Trials.Drawn;
import dev.laggard.simulate.Fault;
import java.util.SplittableRandom;

/**
 * Draws healthy jobs. Shapes, sizes and rates go by the seed in turn, so any run of seeds as long as the section has
 * every shape, thirty job-days, and one of them at {@link #LARGE_RANKS}. Times are seconds.
 */
final class HealthyJobs {
    static final int LARGE_RANKS = 256;

    private static final int LARGE_EVERY = 29;
    private static final int REAL_RATE_EVERY = 13;
    private static final int SECONDS = 4 * 3_600;
    /** Jobs at real rates cost up to a hundred times as much for each second. */
    private static final int REAL_RATE_SECONDS = 1_800;

    private HealthyJobs() {}

    static Drawn draw(long seed, SplittableRandom random, int maxRanks) {
        boolean large = seed % LARGE_EVERY == 0;
        boolean realRate = !large && seed % REAL_RATE_EVERY == 0;
        Shape turn = Shape.ALL.get(Math.floorMod(seed, Shape.ALL.size()));
        Shape shape = large && turn == Shape.ALL_TO_ALL_ONLY ? Shape.RECOMMENDER : turn;
        int size = large ? LARGE_RANKS : random.nextInt(4) == 0 ? 16 : 8;
        RandomJob job = new RandomJob(random, shape, Math.min(maxRanks, size), Layout.ANY);
        if (large) {
            job.step(shape.isDataParallelOrSharded() ? 4 : 8);
        } else if (realRate) {
            job.step(job.oneOf(1, 2, 4) / 2.0);
            job.useRealRate();
        } else {
            job.step(job.oneOf(2, 2, 2, 2, 4, 4, 4, 10, 30, 150));
        }
        int seconds = realRate ? REAL_RATE_SECONDS : SECONDS;
        job.scenario.seconds(seconds);
        drawHabits(job);
        for (double at = job.between(300, 900); at < seconds - 1_000; at += job.between(1_200, 2_400)) {
            addHarmlessEvent(job, at);
        }
        return new Drawn(job, Trouble.NONE);
    }

    static void drawNoise(RandomJob job) {
        job.sometimes(0.3, "uneven batches", 0.05, 0.2, job.scenario::unevenBatches);
        job.sometimes(0.3, "GC chance", 0.005, 0.03, job.scenario::gcChance);
        job.sometimes(0.2, "warm-up", 10, 90, job.scenario::warmUp);
    }

    private static void drawHabits(RandomJob job) {
        drawNoise(job);
        job.sometimes(0.15, "heartbeat", 30, 60, job.scenario::heartbeat);
        job.sometimes(0.1, "CUDA graphs from", 20, 200, job.scenario::cudaGraphsFrom);
        job.sometimes(0.2, "clock error", -3_600, 3_600, error -> job.scenario.clockError(job.anyNode(), error));
        double every = job.between(600, 2_400);
        job.sometimes(0.4, "evaluations of", 20, 300, lasting -> job.scenario.evaluations(every, lasting));
        job.sometimes(0.1, "rebuilt every", 60, 1_200, job.scenario::rebuildEvery);
        job.sometimes(0.1, "rare all-reduce every", 200, 600, job.scenario::rareAllReduceEvery);
        job.sometimes(0.1, "monitor every", 1, 10, job.scenario::monitorEvery);
        job.sometimes(0.1, "old NCCL", job.scenario::oldNccl);
    }

    private static void addHarmlessEvent(RandomJob job, double at) {
        double lasts = job.between(70, 400);
        switch (job.random.nextInt(7)) {
            case 0, 1 -> job.with(Fault.checkpoint(0, job.between(5, 40)).at(at));
            case 2 ->
                job.with(
                        Fault.pauseNotice(lasts + 2 * job.step() + 30).at(at),
                        Fault.checkpoint(0, lasts).at(at));
            case 3 -> job.with(Fault.everyoneSlows(job.between(1.1, 2)).at(at).until(at + lasts));
            case 4 -> job.with(Fault.telemetryOutage(job.anyNode()).at(at).until(at + lasts));
            case 5 -> job.with(Fault.telemetryDelay(job.anyNode()).at(at).until(at + lasts));
            default -> {
                if (job.chance(0.5)) {
                    job.with(Fault.idleWorkersRemoved(job.oneOf(1, 2)).at(at));
                } else {
                    job.with(Fault.finish().at(at), Fault.restart().at(at + 3 * job.step() + 30));
                }
            }
        }
    }
}
