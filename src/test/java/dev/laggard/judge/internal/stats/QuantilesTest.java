package dev.laggard.judge.internal.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuantilesTest {
    @ParameterizedTest
    @CsvSource({"7, 7, 7", "1 3, 2, 1", "9 1 5, 5, 5", "4 1 100 2, 3, 2"})
    void mediansOfFewValues(String values, double median, double lowerMedian) {
        assertThat(of(values).median()).isEqualTo(median);
        assertThat(of(values).lowerMedian()).isEqualTo(lowerMedian);
    }

    @ParameterizedTest
    @CsvSource({"1 3, 1, 3", "1 3, 3, 1", "1 2 9, 9, 1.5", "1 2 9, 1, 5.5", "5 5 5 8, 8, 5", "5 5 8 8, 5, 8"})
    void aValueIsNotPartOfItsOwnBaseline(String values, double own, double baseline) {
        assertThat(of(values).medianWithout(own)).isEqualTo(baseline);
    }

    @Test
    void stragglersDoNotWidenTheLowerSpread() {
        assertThat(of("1 2 3 4 5 6 700 800").lowerSpread())
                .isPositive()
                .isEqualTo(of("1 2 3 4 5 6 7 8").lowerSpread());
    }

    @Test
    void aSampleOfManyRanksDoesNotFallInWithTheirLayout() {
        double[] firstGpuOfEachNode = new double[16_384];
        Arrays.setAll(firstGpuOfEachNode, rank -> rank % 8 == 0 ? 1 : 0);

        Quantiles sample = Quantiles.sampled(firstGpuOfEachNode);

        assertThat(sample.quantile(0.8)).isZero();
        assertThat(sample.quantile(0.95)).isOne();
    }

    private static Quantiles of(String values) {
        return Quantiles.sampled(Arrays.stream(values.split(" "))
                .mapToDouble(Double::parseDouble)
                .toArray());
    }
}
