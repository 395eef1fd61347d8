package dev.laggard.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laggard.decode.Message;
import dev.laggard.decode.MessageDecoder;
import dev.laggard.entry.internal.ParsedEntry;
import dev.laggard.telemetry.Signal;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
    private static final Instant TIME = Instant.parse("2026-12-23T04:28:13.309Z");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-12-23T04:28:13.309Z",
                "2026-12-23 04:28:13.309Z",
                "2026-12-23 04:28:13.309000+00:00",
                "2026-12-23T09:58:13.309+0530",
                "2026-12-22 20:28:13.309 -0800",
                "2026-12-23 06:28:13.309+02",
                "2026-12-23 04:28:13.309 UTC"
            })
    void heartbeatsAndSavedEntriesMayWriteATimeInAnyUsualForm(String text) {
        String heartbeat = "{\"telemetryType\":\"heartbeat\",\"host\":\"n\",\"eventCreationTs\":\"" + text + "\"}";
        List<Signal> signals = new ArrayList<>();
        new MessageDecoder()
                .decode(
                        new Message(heartbeat.getBytes(UTF_8), Map.of(), 1, "test"),
                        batch -> signals.addAll(batch.signals()),
                        letter -> {});
        String entry = "{\"timestamp\":\"" + text
                + "\",\"labels\":{\"workload\":\"w\"},\"jsonPayload\":{\"unresponsiveWorkloadDetection\":{\"hangReason\":\"NoHangIssue\"}}}";

        assertThat(signals).map(Signal::ts).containsExactly(TIME.toEpochMilli() * 1_000);
        assertThat(ParsedEntry.of(entry).time()).isEqualTo(TIME);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2026-12-23 04:28:13", "2026-12-23T04:28:13+5", "2026-13-23 04:28:13Z"})
    void aTimeWithNoSoundZoneOrDateIsRefused(String text) {
        assertThatThrownBy(() -> Times.parse(text)).isInstanceOf(DateTimeParseException.class);
    }
}
