package dev.laggard.job.live;

import static dev.laggard.job.live.Jobs.entries;
import static dev.laggard.job.live.Jobs.has;
import static dev.laggard.job.live.Jobs.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.simulate.Simulation;
import dev.laggard.transport.kafka.TestKafka;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job ends cleanly in telemetry that Kafka loses. A later job stalls, and must still be seen from its start. */
class LostInputIT {
    private final Simulation first = Scenario.ddp(3)
            .workload("first")
            .seconds(100)
            .with(Fault.finish().at(70))
            .build();
    private final Simulation second = Scenario.ddp(3)
            .workload("second")
            .startingAt(Instant.ofEpochMilli(first.micros(200) / 1_000))
            .seconds(200)
            .with(Fault.stall(5).at(40))
            .build();

    @TempDir
    Path state;

    @ParameterizedTest(name = "from {0} partitions to {1}, while running: {2}")
    @CsvSource({"1, 1, false", "3, 1, false", "3, 2, true"})
    void aTopicThatIsCreatedAgainIsReadFromItsStart(int before, int after, boolean running) throws Exception {
        String in = TestKafka.plainTopic(before);
        EmbeddedJob job = readTheFirstMinute(in, before);
        try {
            if (!running) {
                job.close();
            }
            TestKafka.delete(in);
            TestKafka.broker().createTopic(in, after, Map.of());
            Log.of(second, 0).withTicks(after, second).send(in);
            job = running ? job : start(in);
            assertOnlyTheStallIsReported();
        } finally {
            job.close();
        }
    }

    @Test
    @SuppressWarnings("try") // the job only has to run
    void aCleanEndThatRetentionDeletedIsNoHang() throws Exception {
        String in = TestKafka.plainTopic(1);
        readTheFirstMinute(in, 1).close();
        Log.of(first, 0).withTicks(1, first).from(first.micros(60)).send(in);
        try (Admin admin = TestKafka.broker().admin()) {
            admin.deleteRecords(Map.of(new TopicPartition(in, 0), RecordsToDelete.beforeOffset(-1)))
                    .all()
                    .get();
        }
        Log.of(second, 0).withTicks(1, second).send(in);
        try (EmbeddedJob job = start(in)) {
            assertOnlyTheStallIsReported();
        }
    }

    private EmbeddedJob readTheFirstMinute(String in, int partitions) {
        Log.of(first, 0).withTicks(partitions, first).before(first.micros(60)).send(in);
        EmbeddedJob job = start(in);
        until(this::seen, seen -> seen.stream().anyMatch(entry -> micros(entry) >= first.micros(57)));
        return job;
    }

    private void assertOnlyTheStallIsReported() {
        List<Seen> seen = until(this::seen, has("StalledRankIssue OPEN"));
        assertThat(Seen.changes(seen)).singleElement().satisfies(stall -> {
            assertThat(stall.workload()).isEqualTo("second");
            assertThat(stall.nodes()).containsExactly(second.instance(second.nodeOf(5)));
        });
        assertThat(seen)
                .as("the start of the new input is read")
                .anyMatch(entry -> entry.workload().equals("second") && micros(entry) < second.micros(10));
        assertThat(seen)
                .anyMatch(entry -> entry.workload().equals("first")
                        && entry.what().equals("PipelineOutage OPEN")
                        && entry.json().contains("cannot be told"));
    }

    private static long micros(Seen entry) {
        return entry.time().toEpochMilli() * 1_000;
    }

    private List<Seen> seen() throws IOException {
        return entries(state.resolve("entries.jsonl"));
    }

    private EmbeddedJob start(String in) {
        return Jobs.start(state, TestKafka.broker().address(), """
                sources:
                  in: {type: kafka, bootstrap-servers: "${KAFKA}", topics: %s, time: replay, max-drift: 5m}
                sinks:
                  out: {type: file, path: "${STATE}/entries.jsonl"}
                settings: {workload.repeat-every: 2s}
                flink: {parallelism.default: 2}
                """.formatted(in));
    }
}
