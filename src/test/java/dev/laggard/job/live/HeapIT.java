package dev.laggard.job.live;

import static dev.laggard.job.live.Jobs.entries;
import static dev.laggard.job.live.Jobs.has;
import static dev.laggard.job.live.Jobs.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.luben.zstd.Zstd;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.laggard.Jvm;
import dev.laggard.decode.Limits;
import dev.laggard.decode.internal.CommaProtos.ActiveCommunicator;
import dev.laggard.decode.internal.CommaProtos.Event;
import dev.laggard.decode.internal.CommaProtos.Heartbeat;
import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.simulate.Simulation;
import dev.laggard.transport.kafka.Floods;
import dev.laggard.transport.kafka.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code laggard run} in a process of its own with a heap of 512 MB, against a backlog that is far larger. */
@SuppressWarnings("FutureReturnValueIgnored") // a lost message fails the test that waits for it
class HeapIT {
    private static final long SECOND = 1_000_000;

    private final String in = TestKafka.plainTopic(2);
    private final String servers = TestKafka.broker().address();
    private final Simulation good = Scenario.ddp(3)
            .workload("good")
            .seconds(130)
            .with(Fault.stall(5).at(40))
            .build();

    @TempDir
    Path folder;

    @Test
    void floodsOnItsPartitionsChangeNothingForAnotherWorkload() throws Exception {
        Log log = Log.of(good, 0, 1).withTicks(2, good);
        long time = good.micros(20);
        log.before(time).send(in);
        List<String> refused = new ArrayList<>();
        try (var producer = Floods.producer(servers)) {
            for (byte[] body : List.of(Floods.labels(time), new byte[Floods.HUGE_BYTES])) {
                long offset = producer.send(new ProducerRecord<>(in, 0, time / 1_000, null, body))
                        .get()
                        .offset();
                refused.add(in + "-0@" + offset);
            }
            for (int i = 0; i < 200; i++) {
                producer.send(new ProducerRecord<>(in, i % 2, time / 1_000, null, Floods.pulses("loud-" + i, time)))
                        .get();
            }
        }
        log.from(time).send(in);

        try (Jvm job = Jvm.detector(folder.resolve("log"), jobFile(""))) {
            List<Seen> expected = log.entries();
            assertThat(expected).matches(seen -> has("StalledRankIssue OPEN").test(List.copyOf(seen)));
            List<Seen> seen = await(job, all -> of("good", all).size() >= expected.size());

            assertThat(of("good", seen)).isEqualTo(expected);
            assertThat(of(Floods.WORKLOAD, seen)).map(Seen::reason).contains("RejectedLines", "PipelineOutage");
            assertThat(Seen.changes(of(Floods.WORKLOAD, seen))).isEmpty();
            assertThat(job.log()).doesNotContain("restarting");
        }
        List<JsonNode> letters = new ArrayList<>();
        for (String line : Files.readAllLines(folder.resolve("letters.jsonl"))) {
            letters.add(new ObjectMapper().readTree(line));
        }
        assertThat(letters).map(letter -> letter.path("place").asText()).isEqualTo(refused);
        assertThat(letters.get(0).path("cause").asText()).contains("decodes to more than 64 MiB");
        assertThat(letters.get(1).path("cause").asText()).contains("unpacks to more than the heap holds");
    }

    @Test
    void theRankThatLagsAmong2048ThatEachListEveryPeerIsFound() throws Exception {
        int ranks = 2_048;
        int laggard = 1_203;
        long start = good.startMicros();
        // All make progress for two heartbeats. Then the others issue one more all-to-all, and wait.
        int[] rounds = {10, 20, 31, 31};
        try (var producer = Floods.producer(servers)) {
            for (int beat = 0; beat < rounds.length; beat++) {
                long time = start + beat * 10L * SECOND;
                byte[] usual = toAndFromAll(ranks, rounds[beat]);
                for (int rank = 0; rank < ranks; rank++) {
                    byte[] peers = rank == laggard ? toAndFromAll(ranks, Math.min(rounds[beat], 30)) : usual;
                    byte[] line = heartbeat(rank, time, peers);
                    producer.send(new ProducerRecord<>(in, rank / 8 % 2, time / 1_000, null, line));
                }
            }
        }
        Log.ticks(2, start + 30 * SECOND, start + 55 * SECOND).send(in);

        String settings = "settings: {hang.stall-timeout: 25s, hang.startup-timeout: 25s}";
        try (Jvm job = Jvm.detector(folder.resolve("log"), jobFile(settings))) {
            assertThat(Seen.changes(await(job, has("StalledRankIssue OPEN"))))
                    .singleElement()
                    .matches(entry -> entry.nodes().equals(List.of("node-" + laggard / 8)));
        }
    }

    @Test
    void aProducerThatMakesUpNodesIsCutOffBeforeItsStateFillsTheHeap() throws Exception {
        String labels = IntStream.range(0, 8)
                .mapToObj(i -> "\"l" + i + "\":\"" + "x".repeat(1_000) + "\"")
                .collect(Collectors.joining(","));
        String line =
                "{\"cat\":\"SOURCE\",\"workload\":\"noisy\",\"host\":\"n%d\",\"pid\":1,\"ts\":%d,\"labels\":{%s}}";
        List<Log.Item> flood = new ArrayList<>();
        for (int i = 0; i < 30_000; i++) {
            long time = good.micros(10) + i * 2_000L;
            flood.add(new Log.Item(i % 2, time / 1_000, line.formatted(i, time, labels)));
        }
        Log log = Log.of(good, 0, 1).withTicks(2, good);
        log.and(new Log(flood)).send(in);

        try (Jvm job = Jvm.detector(folder.resolve("log"), jobFile(""))) {
            List<Seen> expected = log.entries();
            List<Seen> seen = await(job, all -> of("good", all).size() >= expected.size());

            assertThat(of("good", seen)).isEqualTo(expected);
            assertThat(of(Floods.WORKLOAD, seen)).anyMatch(entry -> entry.json().contains("heap has no room"));
        }
    }

    @Test
    void underAHeapThatIsTooSmallTheProcessExitsAndSaysWhy() throws Exception {
        String file = jobFile("").toString();
        try (Jvm job = new Jvm(folder.resolve("log"), List.of("-Xmx128m"), "dev.laggard.cli.Laggard", "run", file);
                var producer = Floods.producer(servers)) {
            until(job::log, text -> text.contains("Running "));
            producer.send(new ProducerRecord<>(in, Zstd.compress(new byte[Limits.DECOMPRESSED_BYTES])))
                    .get();

            until(job::isAlive, alive -> !alive);
            assertThat(job.log()).contains("laggard: out of memory, with a heap of 1");
            assertThat(job.exitValue()).isEqualTo(3);
        }
    }

    private static byte[] toAndFromAll(int ranks, long rounds) {
        var counts = ActiveCommunicator.newBuilder();
        for (int peer = 0; peer < ranks; peer++) {
            counts.putIssuedP2PSendBytes(peer, rounds << 20).putIssuedP2PRecvBytes(peer, rounds << 20);
        }
        return counts.build().toByteArray();
    }

    /** Joined encodings of a protobuf message are read as one, which saves encoding the peers again for each rank. */
    private static byte[] heartbeat(int rank, long time, byte[] peers) {
        ByteString comm = ActiveCommunicator.newBuilder()
                .setCommHash(7)
                .setRank(rank)
                .build()
                .toByteString()
                .concat(ByteString.copyFrom(peers));
        UnknownFieldSet field = UnknownFieldSet.newBuilder()
                .addField(
                        Heartbeat.ACTIVE_COMM_FIELD_NUMBER,
                        UnknownFieldSet.Field.newBuilder()
                                .addLengthDelimited(comm)
                                .build())
                .build();
        byte[] event = Event.newBuilder()
                .setHeartbeat(Heartbeat.newBuilder().setUnknownFields(field))
                .build()
                .toByteArray();
        return "{\"cat\":\"HEARTBEAT\",\"ts\":%d,\"host\":\"node-%d\",\"pid\":%d,\"event\":\"%s\"}"
                .formatted(time, rank / 8, 1 + rank % 8, Base64.getEncoder().encodeToString(event))
                .getBytes(UTF_8);
    }

    private Path jobFile(String more) throws IOException {
        return Files.writeString(folder.resolve("job.yaml"), """
                version: 1
                state-dir: "%1$s/state"
                sources:
                  in: {type: kafka, bootstrap-servers: "%2$s", topics: %3$s, time: replay, max-gap: 1m}
                sinks:
                  out: {type: file, path: "%1$s/entries.jsonl"}
                dead-letters:
                  kept: {type: file, path: "%1$s/letters.jsonl"}
                flink: {parallelism.default: 2}
                """.formatted(folder, servers, in) + more);
    }

    private List<Seen> await(Jvm job, Predicate<List<Seen>> ready) throws IOException {
        List<Seen> seen = until(() -> entries(folder.resolve("entries.jsonl")), ready.or(all -> !job.isAlive()));
        assertThat(job.isAlive()).as(job.log()).isTrue();
        return seen;
    }

    private static List<Seen> of(String workload, List<Seen> entries) {
        return entries.stream()
                .filter(entry -> entry.workload().equals(workload))
                .toList();
    }
}
