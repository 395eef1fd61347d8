package dev.laggard.job.live;

import static dev.laggard.job.live.Jobs.entries;
import static dev.laggard.job.live.Jobs.has;
import static dev.laggard.job.live.Jobs.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.job.file.JobFile;
import dev.laggard.simulate.KafkaPlayer;
import dev.laggard.simulate.Scenario;
import dev.laggard.simulate.Simulation;
import dev.laggard.transport.kafka.ThreeBrokers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three brokers, of which one is killed. It leads one topic, and another cannot be written without it. */
class ReplicasIT {
    private static final String LED = "loses-its-leader";
    private static final String STRICT = "needs-all-replicas";
    private static final List<String> TOPICS = List.of(LED, STRICT);
    private static final int TIMEOUT_SECONDS = 6;
    private static final int VICTIM = 2;

    private final ExecutorService players = Executors.newCachedThreadPool();

    @TempDir
    Path folder;

    @Test
    @SuppressWarnings("try") // the jobs only have to run
    void neitherANewLeaderNorTooFewReplicasMakeAHealthyJobLookDead() throws Exception {
        try (ThreeBrokers kafka = new ThreeBrokers(folder)) {
            kafka.create(new NewTopic(LED, Map.of(0, List.of(VICTIM, 0, 1))), 2);
            kafka.create(new NewTopic(STRICT, Map.of(0, List.of(0, 1, VICTIM))), 3);
            try (EmbeddedJob led = start(LED, kafka);
                    EmbeddedJob strict = start(STRICT, kafka)) {
                Instant began = Instant.now().truncatedTo(ChronoUnit.MILLIS);
                TOPICS.forEach(topic -> play(topic, began, kafka));
                TOPICS.forEach(topic -> awaitEntryAfter(began.plusSeconds(5), topic));

                kafka.broker(VICTIM).kill();
                awaitEntryAfter(Instant.now().plusSeconds(4 * TIMEOUT_SECONDS), LED);
                JobFile.Part<?> source = jobFile(STRICT, kafka).sources().get(0);
                assertThat(source.connector().check(source.settings()))
                        .singleElement()
                        .matches(check -> check.detail().contains("cannot be written"));

                kafka.broker(VICTIM).start();
                until(() -> seen(STRICT), has("PipelineOutage CLEARED"));
                awaitEntryAfter(Instant.now().plusSeconds(TIMEOUT_SECONDS + 2), STRICT);
                for (String topic : TOPICS) {
                    assertThat(Seen.changes(seen(topic))).as(topic).isEmpty();
                }

                players.shutdownNow();
                TOPICS.forEach(topic -> until(() -> Seen.changes(seen(topic)), changes -> !changes.isEmpty()));
            }
        } finally {
            players.shutdownNow();
        }
    }

    private void awaitEntryAfter(Instant time, String topic) {
        until(
                () -> seen(topic),
                seen -> seen.stream().anyMatch(entry -> entry.time().isAfter(time)));
    }

    private List<Seen> seen(String topic) throws IOException {
        return entries(folder.resolve(topic).resolve("entries.jsonl"));
    }

    private EmbeddedJob start(String topic, ThreeBrokers kafka) {
        return EmbeddedJob.start(jobFile(topic, kafka));
    }

    private JobFile jobFile(String topic, ThreeBrokers kafka) {
        return JobFile.parse(
                """
                version: 1
                state-dir: "%1$s"
                sources:
                  in: {type: kafka, bootstrap-servers: "%2$s", topics: %3$s, max-gap: 4s}
                sinks:
                  out: {type: file, path: "%1$s/entries.jsonl"}
                settings: {hang.min-silence: %4$ds, hang.stall-timeout: %4$ds, workload.repeat-every: 1s}
                """.formatted(folder.resolve(topic), kafka.address(), topic, TIMEOUT_SECONDS), "job.yaml", Map.of());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // a player that fails is a killed workload, which the test notices
    private void play(String topic, Instant start, ThreeBrokers kafka) {
        Simulation simulation = Scenario.ddp(2)
                .gpusPerNode(2)
                .step(0.5)
                .heartbeat(1)
                .withoutPulses()
                .startingAt(start)
                .seconds(1_200)
                .build();
        Map<String, String> patient = Map.of("bootstrap.servers", kafka.address(), "delivery.timeout.ms", "600000");
        players.submit(() -> new KafkaPlayer(patient, topic, 1, false).play(simulation));
    }
}
