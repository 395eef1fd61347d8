package dev.laggard.judge.internal.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CusumTest {
    private static final Cusum.Scale SCALE = new Cusum.Scale(0.03, 0.012, 6, 22);

    /** Each excess is one window, numbered from 1. A window of 0 means never. */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "level with its peers,          0 0 0 0 0 0,             0, 0",
        "under the least excess,        .02 .02 .02 .02 .02 .02, 0, 0",
        "a steady fault,                0 0 .3 .3 .3 .3,         6, 3",
        "one long pause,                0 5 0 0 0 0,             0, 0",
        "pauses that do not follow,     1 0 1 0 1 0 1 0,         0, 0",
        "a small fault takes longer,    .04 .04 .04 .04 .04 .04, 6, 1"
    })
    void reachesItsThreshold(String name, String excesses, int reachedIn, int since) {
        Cusum test = new Cusum();
        int reached = 0;
        int window = 0;
        for (String excess : excesses.split(" ", -1)) {
            add(test, Double.parseDouble(excess), ++window);
            reached = reached == 0 && test.hasReached(1) ? window : reached;
        }

        assertThat(reached).isEqualTo(reachedIn);
        assertThat(reached == 0 ? 0 : test.since() + 1).isEqualTo(since);
    }

    @Test
    void howeverLongAFaultLastedItsRecoveryShowsInAFewWindows() {
        Cusum test = new Cusum();
        IntStream.rangeClosed(1, 1_000).forEach(window -> add(test, 0.1, window));
        test.confirm();

        IntStream.rangeClosed(1_001, 1_006).forEach(window -> add(test, 0, window));

        assertThat(test.isConfirmed()).isFalse();
        assertThat(test.lastSlowAt()).isEqualTo(1_000);
    }

    @Test
    void aRankThatWasAlwaysALittleSlowIsDatedFromWhenItBecameFarSlower() {
        Cusum test = new Cusum();

        IntStream.rangeClosed(1, 30).forEach(window -> add(test, window <= 20 ? 0.05 : 0.3, window));

        assertThat(test.since()).isEqualTo(20);
        assertThat(test.figures().excess()).isCloseTo(0.3, within(0.001));
    }

    private static void add(Cusum test, double excess, int window) {
        test.add(new Cusum.Reading(excess, excess, 1 + excess, 1), SCALE, window - 1, window);
    }
}
