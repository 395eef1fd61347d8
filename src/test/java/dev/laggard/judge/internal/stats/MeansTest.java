package dev.laggard.judge.internal.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class MeansTest {
    @Test
    void aRiseIsMeasuredAgainstTheErrorsOfBothMeans() {
        // The means are 2 and 7, and their variances 1/3 and 4/3.
        assertThat(Means.sigmasBetween(new double[] {1, 2, 3}, new double[] {5, 7, 9}))
                .isCloseTo(5 / Math.sqrt(5.0 / 3), within(1e-9));
    }

    @Test
    void aFallIsNegative() {
        assertThat(Means.sigmasBetween(new double[] {5, 7, 9}, new double[] {1, 2, 3}))
                .isNegative();
    }

    @Test
    void oneValueProvesNothing() {
        assertThat(Means.sigmasBetween(new double[] {1}, new double[] {5, 7, 9}))
                .isNaN();
    }
}
