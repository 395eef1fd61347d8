package dev.laggard.job.live;

import static dev.laggard.job.live.Jobs.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.Installed;
import dev.laggard.job.file.JobFile;
import dev.laggard.transport.kafka.LocalBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of docs/kafka.md, as they are written there, against jobs/kafka.yaml. */
class KafkaPageIT {
    private static final int LINES = 700;
    private static final Pattern USED = Pattern.compile("(?m)^laggard_records_total\\{.*used.*slurm-4711.*} (\\d+)");

    @TempDir
    static Path folder;

    private static LocalBroker broker;
    private static EmbeddedJob job;
    private static int port;
    private static int sent;

    @BeforeAll
    static void start() throws IOException {
        // The page names its topics, and so do other tests.
        broker = LocalBroker.start(folder.resolve("kafka"));
        List.of("laggard-telemetry", "laggard-entries", "laggard-dead-letters")
                .forEach(topic -> broker.createTopic(topic, 2));
        port = Jobs.freePort();
        String text = Files.readString(Path.of("jobs/kafka.yaml"))
                + "state-dir: ${STATE}\nsettings: {workload.status-every: 1s}";
        Map<String, String> variables = Map.of(
                "KAFKA_BOOTSTRAP_SERVERS",
                broker.address(),
                "LAGGARD_METRICS_PORT",
                "" + port,
                "STATE",
                folder.resolve("state").toString());
        job = EmbeddedJob.start(JobFile.parse(text, "jobs/kafka.yaml", variables));
    }

    @AfterAll
    static void stop() {
        try (LocalBroker unused = broker) {
            job.close();
        }
    }

    @Test
    void kcatSendsLinesAndReadsDeadLetters() throws Exception {
        Installed.program("kcat");
        Installed.program("jq");
        long before = used();
        writeLines("garbage\n");
        run("sh", "-c", example("kcat -P"));
        until(KafkaPageIT::used, used -> used == before + LINES);
        until(() -> run("sh", "-c", example("kcat -C")), text -> text.matches("laggard-telemetry-\\d@\\d+ .+\n"));
    }

    @Test
    void javaSendsLines() throws Exception {
        long before = used();
        writeLines("");
        Files.writeString(folder.resolve("Send.java"), example("import java"));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        run(java, "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"), "Send.java");
        int sourceLines = 2;
        until(KafkaPageIT::used, used -> used == before + LINES + sourceLines);
    }

    private static void writeLines(String last) throws IOException {
        StringBuilder text = new StringBuilder();
        IntStream.range(sent, sent += LINES)
                .forEach(i -> text.append("""
                {"cat":"COLL","name":"all_reduce","ph":"X","ts":%d,"dur":900,"comm_hash":"0x1f","rank":0,"seq_num":%d,"args":{"size":1048576}}
                """.formatted(1_798_000_000_000_000L + i * 1_000L, i)));
        Files.writeString(folder.resolve("latency-169.txt"), text + last);
    }

    private static long used() throws IOException {
        Matcher count = USED.matcher(Jobs.get("http://127.0.0.1:" + port + "/metrics"));
        return count.find() ? Long.parseLong(count.group(1)) : 0;
    }

    private static String example(String start) throws IOException {
        String page = Files.readString(Path.of("docs/kafka.md"));
        int from = page.indexOf("\n" + start);
        return page.substring(from, page.indexOf("```", from));
    }

    private static String run(String... command) throws IOException, InterruptedException {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().put("KAFKA", broker.address());
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
