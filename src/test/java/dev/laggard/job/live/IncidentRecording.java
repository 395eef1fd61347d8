package dev.laggard.job.live;

import static dev.laggard.job.live.Jobs.until;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStream;
import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.transport.kafka.TestKafka;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.commons.io.FileUtils;

/**
 * A release's savepoint with every kind of state in it, the topic's messages before and after it, and the entries that
 * the release wrote for all of them. Times are seconds from the start, and the savepoint is at 190.
 *
 * <table>
 *   <caption>The workloads</caption>
 *   <tr><td>stalled<td>A rank stalls from 50 to 270
 *   <tr><td>hot<td>A GPU is hot and slow from 60 to 280; the hardware readings end at the savepoint
 *   <tr><td>link<td>A NIC is slow from 60 to 280
 *   <tr><td>memory-error<td>The readings show memory errors and end at the savepoint; a rank stalls from 200 to 300
 *   <tr><td>paused<td>A rank pauses from 45 to 140, and again from 210 to 305
 *   <tr><td>cut-off<td>Its partition is closed from 150 to 185, which is an outage for all workloads
 *   <tr><td>held-off<td>A rank stalls from 135 to 228: past the stall timeout, but not if that counts from 185
 * </table>
 */
record IncidentRecording(Path folder) {
    static final String PART = "incidents";
    static final int PARTITIONS = 2;

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Instant START = Instant.parse("2026-01-15T03:00:00Z");
    static final Instant SAVED = second(190);
    static final Instant END = second(420);

    static Instant second(int second) {
        return START.plusSeconds(second);
    }

    /** A savepoint names its topic. */
    String topic() {
        return "incidents-" + folder.getParent().getFileName();
    }

    Path savepoint() {
        return folder.resolve("savepoint");
    }

    Log before() throws IOException {
        return JSON.readValue(read("before.json.zst"), Log.class);
    }

    Log after() throws IOException {
        return JSON.readValue(read("after.json.zst"), Log.class);
    }

    List<Seen> entries() throws IOException {
        return Jobs.entries(folder.resolve("entries.jsonl"));
    }

    /** Leaves the topic holding all the messages. */
    void record(Path state) throws IOException {
        Log log = story();
        write("before.json.zst", JSON.writeValueAsString(log.before(micros(SAVED))));
        write("after.json.zst", JSON.writeValueAsString(log.from(micros(SAVED))));
        TestKafka.broker().createTopic(topic(), PARTITIONS, Map.of());
        before().send(topic());
        String out = TestKafka.plainTopic(1);
        try (var job = Jobs.replay(state, topic(), out, "")) {
            until(() -> Jobs.entries(out), Jobs.has("PipelineOutage CLEARED"));
            FileUtils.copyDirectory(
                    Jobs.savepoint(job, state).toFile(), savepoint().toFile());
            after().send(topic());
            List<Seen> entries = until(() -> Jobs.entries(out), IncidentRecording::isComplete);
            Files.write(
                    folder.resolve("entries.jsonl"),
                    entries.stream().map(Seen::json).toList());
        }
    }

    /** Whether each workload that lasts to the end has written an entry in its last minute, as a watched one does. */
    static boolean isComplete(List<Seen> entries) {
        return entries.stream()
                .filter(entry -> !entry.time().isBefore(END.minusSeconds(62)))
                .map(Seen::workload)
                .toList()
                .containsAll(List.of("stalled", "hot", "link", "memory-error", "paused", "held-off"));
    }

    private static Log story() {
        // As long as the text that it replaces, so that the offsets stay true.
        UnaryOperator<String> memoryErrors =
                body -> body.replace("\"CLOCKS_EVENT_REASONS\":0", "\"ECC_DBE_VOL_DELTA\":1   ");
        Log log = play(pair("stalled", 1).with(Fault.stall(3).at(50).until(270)), 0)
                .and(play(
                        eight("hot", 2)
                                .detailed()
                                .with(Fault.hotGpu(3, 1.5).at(60).until(280)),
                        0))
                .and(play(eight("link", 3).with(Fault.slowNic(3, 6).at(60).until(280)), 0))
                .and(edit(
                        play(
                                pair("memory-error", 4)
                                        .hardware()
                                        .with(Fault.stall(3).at(200).until(300)),
                                0),
                        memoryErrors))
                .and(play(
                        pair("paused", 5)
                                .with(
                                        Fault.checkpoint(0, 95).at(45),
                                        Fault.checkpoint(0, 95).at(210)),
                        0))
                .and(play(pair("held-off", 6).with(Fault.stall(3).at(135).until(228)), 0))
                .and(play(pair("cut-off", 7).gpusPerNode(1), 1))
                .and(Log.ticks(PARTITIONS, micros(START), micros(END.plusSeconds(1))))
                .where(item -> item.partition() == 0
                        || item.millis() < second(150).toEpochMilli()
                        || item.millis() >= second(185).toEpochMilli());
        UnaryOperator<String> noReadings = body -> body.replaceAll("(?m)^.*\"HARDWARE\".*\n?", "");
        return log.before(micros(SAVED)).and(edit(log.from(micros(SAVED)), noReadings));
    }

    /** Two nodes with long steps, which keep the recording small. */
    private static Scenario pair(String workload, int seed) {
        return Scenario.ddp(2).gpusPerNode(2).step(5).workload(workload).seed(seed);
    }

    private static Scenario eight(String workload, int seed) {
        return Scenario.ddp(4).gpusPerNode(2).step(3).workload(workload).seed(seed);
    }

    private static Log play(Scenario scenario, int partition) {
        long seconds = END.getEpochSecond() - START.getEpochSecond();
        return Log.of(scenario.startingAt(START).seconds((double) seconds).build(), partition);
    }

    private static Log edit(Log log, UnaryOperator<String> change) {
        return new Log(log.items().stream()
                .map(item -> new Log.Item(item.partition(), item.millis(), change.apply(item.body())))
                .toList());
    }

    private static long micros(Instant time) {
        return time.toEpochMilli() * 1_000;
    }

    private String read(String name) throws IOException {
        try (InputStream in = new ZstdInputStream(Files.newInputStream(folder.resolve(name)))) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private void write(String name, String text) throws IOException {
        Files.write(folder.resolve(name), Zstd.compress(text.getBytes(UTF_8), Zstd.maxCompressionLevel()));
    }
}
