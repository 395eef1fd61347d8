package dev.laggard.job.live;

import static dev.laggard.job.live.Jobs.entries;
import static dev.laggard.job.live.Jobs.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.simulate.Simulation;
import dev.laggard.transport.kafka.BrokerClock;
import dev.laggard.transport.kafka.LocalBroker;
import dev.laggard.transport.kafka.TestKafka;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The job is down for an hour, so the log has no ticks for that hour. The broker's clock is set back to fill the log, and
 * the broker itself stamps each message.
 */
class BacklogIT {
    /** Read-only first: it must not find the other's ticks. */
    private static final List<String> MODES = List.of("read-only", "ticks");

    private static final int STOPPED_AT = 60;
    private static final int SECONDS = STOPPED_AT + 3_600;
    /** Arrivals are rounded up to this. With the agents' 5 s it must stay well under {@code max-gap}, 8 s. */
    private static final long STEP_MILLIS = 1_000;

    private final Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS).minusSeconds(SECONDS);
    private final BrokerClock clock = new BrokerClock(Duration.ofSeconds(SECONDS + 600));

    @TempDir
    Path folder;

    private Scenario job(String workload) {
        return Scenario.ddp(3).gpusPerNode(1).step(5).workload(workload).startingAt(start);
    }

    @Test
    void catchingUpReportsEachHangAtItsOwnTimeAndNothingElse() throws Exception {
        Simulation stalls = job("stalls")
                .seconds(SECONDS)
                .clockError(2, 86_400)
                .with(Fault.stall(1).at(1_800).until(1_950), Fault.finish().at(SECONDS - 40))
                .build();
        // It has a partition to itself, and its agents die with it. The fourth partition stays empty.
        Simulation killed = job("killed").seconds(2_400).build();
        Log log = Log.of(stalls, 0, 1).and(Log.of(killed, 2));

        try (LocalBroker broker = clock.startBroker(folder.resolve("kafka"))) {
            broker.createTopic("telemetry", 4);
            long stop = stalls.micros(STOPPED_AT);
            append(log.and(Log.ticks(4, stalls.startMicros(), stop)).before(stop), broker);
            for (String mode : MODES) {
                // The first minute is in the past too, so it is read as a replay.
                try (var job = start(mode, "replay", broker)) {
                    until(() -> entries(file(mode)), seen -> !seen.isEmpty());
                }
            }
            append(log.from(stop), broker);
            clock.catchUp();

            for (String mode : MODES) {
                try (var job = start(mode, mode, broker)) {
                    assertThat(job.resumedFrom()).isPresent();
                    Instant late = start.plusSeconds(SECONDS - 120);
                    until(
                            () -> entries(file(mode)),
                            seen -> seen.stream().anyMatch(entry -> entry.time().isAfter(late)));
                }
                check(entries(file(mode)), stalls);
            }
        }
    }

    private void check(List<Seen> seen, Simulation stalls) {
        List<Seen> opened = Seen.changes(seen).stream()
                .filter(entry -> entry.state().equals("OPEN"))
                .toList();
        assertThat(opened)
                .map(entry -> entry.workload() + " " + entry.reason())
                .containsExactly("stalls StalledRankIssue", "killed MissingCommunicatorIssue");
        assertThat(opened.get(0).nodes()).containsExactly(stalls.instance(1));
        assertThat(opened.get(0).time()).isBetween(start.plusSeconds(1_850), start.plusSeconds(1_950));
        assertThat(opened.get(1).time()).isBetween(start.plusSeconds(2_410), start.plusSeconds(2_500));
        // After the backlog the ticks are live, and a busy machine can delay them for long enough to be an outage.
        assertThat(seen)
                .filteredOn(entry -> entry.time().isBefore(start.plusSeconds(SECONDS)))
                .map(Seen::reason)
                .contains("WrongClock")
                .doesNotContain("PipelineOutage");
        assertThat(seen).map(Seen::insertId).doesNotHaveDuplicates();
    }

    private Path file(String mode) {
        return folder.resolve(mode).resolve("entries.jsonl");
    }

    private EmbeddedJob start(String name, String time, LocalBroker broker) {
        return Jobs.start(folder.resolve(name), broker.address(), """
                sources:
                  in: {type: kafka, bootstrap-servers: "${KAFKA}", topics: telemetry, time: %s, reconnect-wait: 2s, max-drift: 5m}
                sinks:
                  out: {type: file, path: "${STATE}/entries.jsonl"}
                flink: {parallelism.default: 2}
                """.formatted(time));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // a lost message fails the checks
    private void append(Log log, LocalBroker broker) {
        try (var producer = TestKafka.producer(broker)) {
            long stepEnd = 0;
            for (Log.Item item : log.items()) {
                if (item.millis() >= stepEnd) {
                    producer.flush();
                    stepEnd = (item.millis() / STEP_MILLIS + 1) * STEP_MILLIS;
                    clock.set(stepEnd);
                }
                producer.send(new ProducerRecord<>(
                        "telemetry", item.partition(), null, item.body().getBytes(UTF_8)));
            }
        }
    }
}
