package dev.laggard.job.live;

import static dev.laggard.job.live.Jobs.entries;
import static dev.laggard.job.live.Jobs.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.simulate.Simulation;
import dev.laggard.transport.kafka.TestKafka;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlockedSinkIT {
    private static final String BLOCKED = "laggard_sink_blocked{sink=\"sinks.entries\"} ";

    private final Simulation stall =
            Scenario.ddp(3).seconds(130).with(Fault.stall(5).at(40)).build();

    @TempDir
    Path state;

    @Test
    @SuppressWarnings("try") // the job only has to run
    void aSinkWhoseTopicIsGoneIsNamedStopsNoOtherAndLosesNothing() throws Exception {
        String in = TestKafka.plainTopic(1);
        String out = TestKafka.plainTopic(1);
        int port = Jobs.freePort();
        String more = """
                  copy: {type: file, path: "${STATE}/entries.jsonl"}
                  gauges: {type: prometheus, port: %d}
                """.formatted(port);
        String metrics = "http://127.0.0.1:" + port + "/metrics";
        Log log = Log.of(stall, 0).withTicks(1, stall);
        List<Seen> expected = log.entries();

        try (Warnings warnings = new Warnings();
                EmbeddedJob job = Jobs.replay(state, in, out, more)) {
            assertThat(Jobs.get(metrics)).contains(BLOCKED + "0");
            TestKafka.delete(out);
            until(() -> Jobs.get(metrics), text -> text.contains(BLOCKED + "1"));
            until(warnings::text, text -> text.contains("sinks.entries cannot write to topic " + out));

            log.send(in);
            until(() -> entries(state.resolve("entries.jsonl")), expected::equals);
        }

        // What it held is in the savepoint.
        TestKafka.broker().createTopic(out, 1, Map.of());
        try (EmbeddedJob job = Jobs.replay(state, in, out, more)) {
            assertThat(job.resumedFrom().orElseThrow().toString()).contains("savepoint");
            until(() -> entries(out), expected::equals);
            assertThat(Jobs.get(metrics)).contains(BLOCKED + "0");
        }
    }

    @Test
    void pendingRecordsCountsWhatIsLeftToRead() throws Exception {
        String in = TestKafka.plainTopic(2);
        String options = "flink: {metrics.fetcher.update-interval: 250ms}";
        long start = stall.startMicros();
        try (EmbeddedJob job = Jobs.replay(state, in, TestKafka.plainTopic(1), options)) {
            Log.ticks(2, start, start + 5_000_000).send(in);
            until(() -> pending(job), count -> count == 0);
            // One partition stays behind, so the other is paused.
            Log.ticks(1, start + 6_000_000, start + 5_000_000_000L).send(in);
            until(() -> pending(job), count -> count > 1_000);
            Log.ticks(2, start + 5_001_000_000L, start + 5_001_000_000L).send(in);
            until(() -> pending(job), count -> count == 0);
        }
    }

    private static long pending(EmbeddedJob job) throws IOException {
        String metrics = "/vertices/" + Jobs.rest(job, "").at("/vertices/0/id").asText() + "/subtasks/metrics";
        for (JsonNode metric : Jobs.rest(job, metrics)) {
            String name = metric.path("id").asText();
            if (name.endsWith(".pendingRecords")) {
                return Jobs.rest(job, metrics + "?get=" + name).at("/0/sum").asLong(-1);
            }
        }
        return -1;
    }
}
