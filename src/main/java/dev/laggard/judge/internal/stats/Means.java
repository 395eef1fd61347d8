package dev.laggard.judge.internal.stats;

import java.util.Arrays;

/** Compares the means of two samples. */
public final class Means {
    private Means() {}

    /** Welch's t: how many standard errors the later mean is above the earlier. NaN if either has under two values. */
    public static double sigmasBetween(double[] earlier, double[] later) {
        return (mean(later) - mean(earlier)) / Math.sqrt(varianceOfMean(earlier) + varianceOfMean(later));
    }

    private static double mean(double[] values) {
        return Arrays.stream(values).sum() / values.length;
    }

    private static double varianceOfMean(double[] values) {
        double mean = mean(values);
        double squares = Arrays.stream(values)
                .map(value -> (value - mean) * (value - mean))
                .sum();
        return squares / (values.length - 1) / values.length;
    }
}
