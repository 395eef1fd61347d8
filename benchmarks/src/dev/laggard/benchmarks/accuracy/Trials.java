package dev.laggard.benchmarks.accuracy;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Draws each section's jobs. A section, a seed and the largest size decide a job, whatever CoMMA's settings. */
final class Trials {
    /** From this size, a rank's share of a usual FSDP unit is small to CoMMA. */
    static final int HUGE_RANKS = 4_096;

    /** For 8, 16, ... 2,048 ranks. Large jobs cost more to simulate, so they are fewer. */
    private static final int[] SIZE_WEIGHTS = {50, 56, 44, 24, 13, 7, 3, 2, 1};
    /** Of the faulty jobs of up to {@link #MAX_REAL_RATE_RANKS}, this part has a real job's rate of calls. */
    private static final double REAL_RATE_SHARE = 0.3;

    private static final int MAX_REAL_RATE_RANKS = 72;

    private Trials() {}

    static Trial draw(Section section, long seed, int maxRanks, Profile profile) {
        SplittableRandom random =
                new SplittableRandom(31 * seed + section.name().hashCode()).split();
        Drawn drawn = switch (section) {
            case SLOWDOWNS -> Slowdowns.draw(seed, random, maxRanks);
            case JOB_WIDE -> Slowdowns.jobWide(random, maxRanks);
            case SENSITIVITY -> Slowdowns.slight(seed, random, maxRanks);
            case HANGS -> Hangs.draw(seed, random, maxRanks);
            case FAST_STALLS -> Hangs.fastStall(random, maxRanks);
            case STARTS -> Starts.draw(seed, random, maxRanks);
            case HEALTHY -> HealthyJobs.draw(seed, random, maxRanks);
        };
        return drawn.job().trial(section, seed, profile, drawn.trouble());
    }

    record Drawn(RandomJob job, Trouble trouble) {}

    static int size(SplittableRandom random, int maxRanks) {
        return Math.min(maxRanks, 8 << weighted(random, SIZE_WEIGHTS));
    }

    /** Draws a faulty job's step, which is 2 s for over half, and its rate of calls. */
    static double pace(RandomJob job) {
        double step = job.step(job.oneOf(1, 2, 4, 4, 4, 4, 4, 8) / 2.0);
        if (job.chance(REAL_RATE_SHARE) && job.ranks <= MAX_REAL_RATE_RANKS) {
            job.useRealRate();
        }
        return step;
    }

    static <T> T any(SplittableRandom random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    static int weighted(SplittableRandom random, int[] weights) {
        int left = random.nextInt(Arrays.stream(weights).sum());
        int index = 0;
        while (left >= weights[index]) {
            left -= weights[index++];
        }
        return index;
    }
}
