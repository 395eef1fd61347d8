package dev.laggard.benchmarks.accuracy;

import dev.laggard.benchmarks.accuracy.RandomJob.Layout;
import dev.laggard.benchmarks.accuracy.Trials.Drawn;
import dev.laggard.simulate.Fault;
import java.util.SplittableRandom;

/**
 * Draws the first minutes of small jobs at real rates of calls. They have no healthy past to be compared with, and a rank
 * that runs a little behind looks slow in them. Those with an even seed are healthy, and the others slow from the first step.
 */
final class Starts {
    private static final int HEALTHY_SECONDS = 240;
    private static final int SLOW_SECONDS = 120;

    private Starts() {}

    static Drawn draw(long seed, SplittableRandom random, int maxRanks) {
        int size = Math.min(maxRanks, random.nextInt(3) == 0 ? 16 : 8);
        RandomJob job = new RandomJob(random, Trials.any(random, Shape.ALL), size, Layout.ANY);
        double step = job.step(job.oneOf(1, 2, 4, 4, 4, 8) / 2.0);
        job.useRealRate();
        if (seed % 2 == 0) {
            HealthyJobs.drawNoise(job);
            job.scenario.seconds(HEALTHY_SECONDS);
            return new Drawn(job, Trouble.NONE);
        }
        job.scenario.seconds(SLOW_SECONDS);
        double factor = job.scaleBetween(1.1, 1.6);
        if (job.chance(0.25)) {
            job.with(Fault.slowHost(job.anyRank(), (factor - 1) * step).at(0));
            return new Drawn(job, Trouble.SLOW_HOST);
        }
        job.with(Fault.slowGpu(job.anyRank(), factor).at(0));
        return new Drawn(job, Trouble.SLOW_GPU);
    }
}
