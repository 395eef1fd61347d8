package dev.laggard.benchmarks.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laggard.Jvm;
import dev.laggard.transport.kafka.Floods;
import dev.laggard.transport.kafka.ThreeBrokers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts the processes, plays a {@link Schedule} on them, and has {@link Audit} judge what came out. */
@Command(
        name = "benchmarks/chaos",
        description = {
            "Kills brokers, agents and the detector at random while jobs fail and a neighbour floods the topic.",
            "Exits with 1 unless each fault is reported once, nothing else is, and every record is accounted for."
        },
        mixinStandardHelpOptions = true,
        footer = {"", "Example:", "  benchmarks/chaos --minutes 8 --seed 7"})
public final class Chaos implements Callable<Integer> {
    static final String TELEMETRY = "laggard-telemetry";
    static final String ENTRIES = "laggard-entries";
    static final String DEAD_LETTERS = "laggard-dead-letters";

    /** For the agents to ship the last lines, and then for the last gauges and transactions. */
    private static final int DRAIN_SECONDS = 25;

    @Option(names = "--minutes", description = "Under 6, no job has a fault (default: 30).")
    int minutes = 30;

    @Option(names = "--seed", description = "Decides the faults, the kills and the floods (default: 1).")
    long seed = 1;

    @Option(names = "--dir", description = "A new folder for the logs and the data (default: a temporary one).")
    Path dir;

    private final List<Jvm> agents = new ArrayList<>();
    private final List<Path> nodes = new ArrayList<>();
    private final List<String> exits = new ArrayList<>();
    private Instant start;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Chaos()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        dir = (dir == null ? Files.createTempDirectory("laggard-chaos") : Files.createDirectory(dir)).toAbsolutePath();
        System.out.println("Seed " + seed + ", " + minutes + " minutes; logs are in " + dir);
        int port = freePort();
        ExecutorService threads = Executors.newCachedThreadPool();
        try (ThreeBrokers kafka = new ThreeBrokers(dir);
                Jvm detector = startDetector(kafka, port)) {
            startAgents(kafka);
            start = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(5);
            Schedule schedule = Schedule.of(seed, minutes * 60, start);
            Map<String, Future<Long>> players = new TreeMap<>();
            for (Schedule.Job job : schedule.jobs()) {
                players.put(job.simulation().workload(), threads.submit(new JobPlayer(job.simulation(), nodes)));
            }
            Future<List<String>> refusable = threads.submit(() -> flood(schedule.noises(), kafka));
            for (Schedule.Kill kill : schedule.kills()) {
                kill(kill, kafka, detector);
            }
            Map<String, Long> written = new TreeMap<>();
            for (var player : players.entrySet()) {
                written.put(player.getKey(), player.getValue().get());
            }
            List<String> mustBeRefused = refusable.get();
            Thread.sleep(DRAIN_SECONDS * 1_000L);
            agents.forEach(agent -> noteExit(agent, "an agent"));
            agents.forEach(Jvm::stop);
            Thread.sleep(DRAIN_SECONDS * 1_000L);
            noteExit(detector, "the detector");
            Audit audit = new Audit(kafka.address(), port);
            audit.findings(schedule.jobs());
            audit.records(written, mustBeRefused);
            audit.processes(exits, detector.log());
            return audit.verdict();
        } finally {
            threads.shutdownNow();
            agents.forEach(Jvm::close);
        }
    }

    private Jvm startDetector(ThreeBrokers kafka, int port) throws Exception {
        for (String topic : List.of(TELEMETRY, ENTRIES, DEAD_LETTERS)) {
            kafka.create(new NewTopic(topic, topic.equals(TELEMETRY) ? 6 : 1, (short) ThreeBrokers.COUNT), 2);
        }
        // Workloads are remembered to the end, so that their counts of records are still served.
        Path job =
                Files.writeString(dir.resolve("job.yaml"), """
                version: 1
                state-dir: "%2$s"
                sources:
                  telemetry: {type: kafka, bootstrap-servers: "%1$s"}
                sinks:
                  entries: {type: kafka, bootstrap-servers: "%1$s", delivery: exactly-once}
                  gauges: {type: prometheus, port: %3$d}
                dead-letters:
                  rejected: {type: kafka, bootstrap-servers: "%1$s", delivery: exactly-once}
                settings: {workload.forget-after: 1d}
                flink: {parallelism.default: 2}
                """.formatted(kafka.address(), dir.resolve("state"), port));
        Jvm detector = Jvm.detector(dir.resolve("detector.log"), job);
        while (!detector.log().contains("Running ")) {
            if (!detector.isAlive()) {
                throw new IllegalStateException(detector.log());
            }
            Thread.sleep(500);
        }
        return detector;
    }

    private void startAgents(ThreeBrokers kafka) throws IOException {
        for (int node = 0; node < Schedule.NODES; node++) {
            nodes.add(Files.createDirectory(dir.resolve(Audit.name(node))));
            agents.add(new Jvm(
                    dir.resolve(Audit.name(node) + ".log"),
                    List.of("-Xmx48m", "-XX:+UseSerialGC"),
                    "dev.laggard.agent.AgentMain",
                    "--dir=" + nodes.get(node),
                    "--host=" + Audit.name(node),
                    "--kafka=" + kafka.address()));
        }
    }

    private void kill(Schedule.Kill kill, ThreeBrokers kafka, Jvm detector) throws InterruptedException {
        sleepUntil(kill.at());
        Jvm victim = switch (kill.victim()) {
            case BROKER -> kafka.broker(kill.which());
            case AGENT -> agents.get(kill.which());
            case DETECTOR -> detector;
        };
        noteExit(victim, kill.victim() + " " + kill.which());
        System.out.println(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + kill);
        victim.kill();
        sleepUntil(kill.at() + kill.downFor());
        victim.start();
    }

    private void noteExit(Jvm process, String name) {
        if (!process.isAlive()) {
            exits.add(name + " exited by itself, with " + process.exitValue());
        }
    }

    /** Returns the places of the messages that the detector must refuse. */
    private List<String> flood(List<Schedule.Noise> noises, ThreeBrokers kafka) throws Exception {
        List<String> refusable = new ArrayList<>();
        try (var producer = Floods.producer(kafka.address())) {
            for (Schedule.Noise noise : noises) {
                sleepUntil(noise.at());
                long micros = System.currentTimeMillis() * 1_000;
                byte[] body = switch (noise.flood()) {
                    case GARBAGE -> "not telemetry\n".repeat(10_000).getBytes(UTF_8);
                    case LABELS -> Floods.labels(micros);
                    case PULSES -> Floods.pulses("loud", micros);
                    case HUGE_BATCH -> new byte[Floods.HUGE_BYTES];
                };
                byte[] key = ("noise-" + noise.at()).getBytes(UTF_8);
                RecordMetadata sent = producer.send(new ProducerRecord<>(TELEMETRY, key, body))
                        .get();
                if (noise.flood() != Schedule.Flood.PULSES) {
                    refusable.add(sent.topic() + "-" + sent.partition() + "@" + sent.offset());
                }
            }
        }
        return refusable;
    }

    private void sleepUntil(int second) throws InterruptedException {
        Thread.sleep(Math.max(0, start.plusSeconds(second).toEpochMilli() - System.currentTimeMillis()));
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
