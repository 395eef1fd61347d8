package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.settings.Settings;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StallTimeoutsTest {
    private static final long START = 1_800_000_000 * SECOND;

    /** Gaps are seconds between signs of progress, as COUNTxLENGTH. All times are seconds; a step of 0 is unknown. */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "a job that is starting,                  3x2,            2,   10, 600, 600",
        "quick steps,                             40x2,           2,   10, 60,  4",
        "quick steps in a young job,              10x2,           2,   10, 60,  4",
        "sparse heartbeats,                       40x60,          0,   60, 150, 0",
        "slow steps,                              40x100,         100, 10, 400, 200",
        "one checkpoint does not count,           40x2 1x50 5x2,  2,   10, 60,  4",
        "two do,                                  40x2 2x50 5x2,  2,   10, 200, 100",
        "three in ten minutes are a habit,        9x2 1x20 40x2 1x20 40x2 1x20 40x2, 2, 10, 60, 80",
        "and are forgotten again,                 9x2 2x50 40x2,  2,   10, 60,  4",
        "a young job gets a margin on its longest, 9x2 1x30 2x2,  2,   10, 300, 60",
        "which one compilation cannot stretch,    9x2 1x250 2x2,  2,   10, 600, 500"
    })
    void timeouts(String name, String gaps, long step, long heartbeat, long stall, long afterSilence) {
        Thresholds defaults = new Thresholds(Settings.of(Thresholds.ALL, Map.of()));
        Progress progress = new Progress();
        long now = START;
        progress.update(now, now, new Tick(now, 0, defaults));
        for (String run : gaps.split(" ", -1)) {
            String[] countAndLength = run.split("x", -1);
            for (int i = 0; i < Integer.parseInt(countAndLength[0]); i++) {
                now += Long.parseLong(countAndLength[1]) * SECOND;
                progress.update(now, now, new Tick(now, 0, defaults));
            }
        }

        var timeouts = new StallTimeouts(progress, START, step * SECOND, heartbeat * SECOND, step > 0, defaults);

        assertThat(timeouts.stall()).isEqualTo(stall * SECOND);
        assertThat(timeouts.afterSilence()).isEqualTo(afterSilence * SECOND);
    }
}
