package dev.laggard.track;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.telemetry.Announcement;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Source;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class EndedProcessesTest {
    private static final long START = 1_800_000_000 * SECOND;

    @Test
    void runsThatHaveEndedLeaveRoomForTheNext() {
        NodeTracker tracker = new NodeTracker();

        // A run of eight processes every four seconds, for longer than the limit would last.
        for (int run = 0; run < 200; run++) {
            long now = START + 4L * run * SECOND;
            List<Batch> batches = LongStream.range(8L * run, 8L * run + 8)
                    .mapToObj(pid ->
                            Batch.of(Source.of("w", "n1", pid), now, new Operations(), List.of(new Announcement(now))))
                    .toList();

            assertThat(tracker.digest(now, batches).processes()).hasSize(8);
        }
    }
}
