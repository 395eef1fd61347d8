package dev.laggard.judge.internal.stats;

import java.util.Arrays;

/** Counts how many times something happened, where each time counts by its size. */
public final class Occasions {
    private Occasions() {}

    /** Four equal sizes are four occasions, however many zeros lie between them. One that dwarfs the rest is one. */
    public static double count(double[] sizes) {
        double sum = Arrays.stream(sizes).sum();
        return sum <= 0
                ? 0
                : sum * sum / Arrays.stream(sizes).map(size -> size * size).sum();
    }
}
