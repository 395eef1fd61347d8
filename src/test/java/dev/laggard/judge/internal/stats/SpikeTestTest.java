package dev.laggard.judge.internal.stats;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpikeTestTest {
    private static final double THRESHOLD = 16;

    /** "x" is a delay of this rank, "o" a like one of another, "." a far shorter one. They come 20 s apart. */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "always this rank,                16, 0.5, xxxxxxxx,         true",
        "not yet often enough,            16, 0.5, xxxxx,            false",
        "no more than its turn,           16, 0.5, xoooxoooxoooxooo, false",
        "others' small pauses do not help, 16, 0.5, x.x.x.x.x.x.x.x., true",
        "one of two says little,          2,  0,   xxxxxxxxxxxxxxxx, false",
        "too rare to outrun the leak,     16, 3,   xxxxxxxxxxxxxxxx, false"
    })
    void namesARank(String name, int ranks, double leak, String delays, boolean named) {
        SpikeTest test = new SpikeTest();
        double highest = 0;
        for (int i = 0; i < delays.length(); i++) {
            long end = (i + 1) * 20L * SECOND;
            if (delays.charAt(i) == 'x') {
                test.leak(leak);
                test.addOwn(2 * SECOND, 1.0 / ranks, THRESHOLD, end - 2 * SECOND, end);
            } else {
                test.addOthers(delays.charAt(i) == 'o' ? 2 * SECOND : SECOND / 5, 1.0 / ranks);
            }
            highest = Math.max(highest, test.score());
        }

        assertThat(highest >= THRESHOLD).isEqualTo(named);
    }
}
