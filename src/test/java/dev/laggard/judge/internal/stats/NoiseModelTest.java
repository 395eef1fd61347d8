package dev.laggard.judge.internal.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoiseModelTest {
    private static final Cusum.Scale LEAST = new Cusum.Scale(0.03, 0, 6, 22);

    /** Rank 0 has the excess. A draw lasts for {@code held} windows, as when a step spans several. */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "an even job,                      0.005, 1, 0,   0.012, 0.013, ''",
        "uneven batches,                   0.1,   1, 0,   0.09,  0.16,  ''",
        "a straggler does not swell it,    0.05,  1, 0.4, 0.04,  0.08,  0",
        "windows that share a step,        0.1,   4, 0,   0.13,  0.35,  ''"
    })
    void learnsTheNoise(
            String name, double noise, int held, double excess, double minSigma, double maxSigma, String found) {
        NoiseModel model = new NoiseModel();
        List<Cusum> tests = Stream.generate(Cusum::new).limit(16).toList();
        SplittableRandom random = new SplittableRandom(1);
        double[] draws = new double[tests.size()];
        Set<String> reached = new TreeSet<>();
        for (int window = 0; window < 2_000; window++) {
            List<NoiseModel.Observation> observations = new ArrayList<>();
            for (int rank = 0; rank < draws.length; rank++) {
                draws[rank] = window % held == 0 ? noise * random.nextGaussian() : draws[rank];
                double seen = draws[rank] + (rank == 0 ? excess : 0);
                observations.add(new NoiseModel.Observation(tests.get(rank), new Cusum.Reading(seen, seen, 1, 1)));
                if (tests.get(rank).hasReached(1)) {
                    reached.add("" + rank);
                }
            }
            model.weigh(observations, LEAST, window, window + 1);
        }

        assertThat(model.sigma()).isBetween(minSigma, maxSigma);
        assertThat(String.join(" ", reached)).isEqualTo(found);
    }
}
