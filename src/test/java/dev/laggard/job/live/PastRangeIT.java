package dev.laggard.job.live;

import static dev.laggard.job.live.Jobs.entries;
import static dev.laggard.job.live.Jobs.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.cli.Laggard;
import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.simulate.Simulation;
import dev.laggard.transport.kafka.TestKafka;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A topic with two workloads, in which one partition was closed for 70 s and lost what was sent to it. */
class PastRangeIT {
    private final String in = TestKafka.plainTopic(3);
    private final Simulation healthy =
            Scenario.ddp(3).workload("healthy").seconds(300).build();
    private final Simulation stall = Scenario.ddp(3)
            .workload("stall")
            .seed(2)
            .seconds(300)
            .with(Fault.stall(5).at(190))
            .build();
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    @BeforeEach
    void fill() {
        Log.of(healthy, 0, 1, 2)
                .and(Log.of(stall, 0, 1, 2))
                .withTicks(3, stall)
                .where(item -> item.partition() != 1
                        || item.millis() * 1_000 < stall.micros(50)
                        || item.millis() * 1_000 > stall.micros(120))
                .send(in);
    }

    @Test
    @SuppressWarnings("try") // the job only has to run
    void theTopicGivesWhatTheLiveJobGave() throws IOException {
        String entries = TestKafka.plainTopic(1);
        List<Seen> live;
        try (EmbeddedJob job = Jobs.replay(folder, in, entries, "")) {
            live = until(() -> entries(entries), Jobs.has("StalledRankIssue OPEN"));
        }

        assertThat(analyze("--job", jobFile())).as(err.toString()).isZero();

        assertThat(live).map(Seen::reason).contains("PipelineOutage");
        assertThat(printed()).containsAll(live);
        assertThat(Seen.changes(printed())).hasSize(1).isEqualTo(Seen.changes(live));
        assertThat(err.toString()).contains("in Kafka", "0 rejected");
    }

    @Test
    void onlyTheSpanIsJudgedAndItsEndIsNoSilence() throws IOException {
        assertThat(analyze("--job", jobFile(), "--since", at(130), "--until", at(185)))
                .isZero();

        assertThat(printed())
                .isNotEmpty()
                .allMatch(entry ->
                        !entry.time().isBefore(at(130)) && !entry.time().isAfter(at(186)));
        assertThat(Seen.changes(printed())).isEmpty();

        assertThat(analyze("--job", jobFile(), "--since", at(900))).isEqualTo(2);
        assertThat(err.toString()).contains("holds no telemetry that arrived from " + at(900));
    }

    @Test
    void aDumpOfItIsRefusedWithTheCommandThatWorks() throws IOException {
        Path dump = Files.write(folder.resolve("dump.txt"), TestKafka.readText(TestKafka.broker(), in));

        assertThat(analyze(dump)).isEqualTo(2);

        assertThat(out.toString()).isEmpty();
        assertThat(err.toString()).contains("is a dump of a telemetry topic", "laggard analyze --job");
    }

    private Instant at(int second) {
        return Instant.ofEpochMilli(stall.micros(second) / 1_000);
    }

    private List<Seen> printed() {
        return out.toString().lines().map(Seen::of).toList();
    }

    private Path jobFile() throws IOException {
        return Files.writeString(
                folder.resolve("job.yaml"), """
                version: 1
                sources:
                  in: {type: kafka, bootstrap-servers: "%s", topics: %s, time: replay}
                sinks:
                  out: {type: file, path: "-"}
                """.formatted(TestKafka.broker().address(), in));
    }

    private int analyze(Object... arguments) {
        return Laggard.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(Stream.concat(Stream.of("analyze", "--format", "json"), Stream.of(arguments))
                        .map(Object::toString)
                        .toArray(String[]::new));
    }
}
