package dev.laggard.judge.internal.stats;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class OccasionsTest {
    @Test
    void equalDelaysAreCountedWhateverLiesBetweenThem() {
        assertThat(Occasions.count(new double[] {2, 0, 0, 2, 0, 2, 0, 0, 0, 2})).isEqualTo(4);
    }

    @Test
    void aCheckpointAmongSmallDelaysIsAboutOne() {
        assertThat(Occasions.count(new double[] {0.3, 40, 0.3, 0.3, 0.3})).isBetween(1.0, 1.1);
    }

    @Test
    void aGainIsNone() {
        assertThat(Occasions.count(new double[] {-1, -1, 0.5})).isZero();
    }
}
