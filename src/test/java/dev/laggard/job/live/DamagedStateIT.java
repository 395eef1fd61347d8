package dev.laggard.job.live;

import static dev.laggard.job.live.Jobs.entries;
import static dev.laggard.job.live.Jobs.has;
import static dev.laggard.job.live.Jobs.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laggard.settings.UserException;
import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.simulate.Simulation;
import dev.laggard.transport.kafka.TestKafka;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedStateIT {
    /** State goes into files of its own, however small it is, and only the test takes checkpoints. */
    private static final String OPTIONS =
            "flink: {execution.checkpointing.data-inline-threshold: 0, execution.checkpointing.interval: 1h, execution.checkpointing.tolerable-failed-checkpoints: 1000}";

    private final String in = TestKafka.plainTopic(1);
    private final String out = TestKafka.plainTopic(1);
    private final Simulation stall =
            Scenario.ddp(3).seconds(130).with(Fault.stall(5).at(40)).build();
    private final Log log = Log.of(stall, 0).withTicks(1, stall);

    @TempDir
    Path state;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDamagedCheckpointGivesWayToTheOneBeforeOrIsNamed(boolean metadata) throws Exception {
        log.before(stall.micros(50)).send(in);
        Path older;
        Path newer;
        try (EmbeddedJob job = Jobs.replay(state, in, out, OPTIONS)) {
            until(() -> entries(out), seen -> !seen.isEmpty());
            older = checkpoint(job);
            newer = checkpoint(job);
            // Cancelling keeps the checkpoints, as a crash does.
            job.cluster().cancelJob(job.id()).join();
            job.cluster().requestJobResult(job.id()).join();
        }
        cutShort(newer, metadata);
        log.from(stall.micros(50)).send(in);

        try (Warnings warnings = new Warnings();
                EmbeddedJob job = Jobs.replay(state, in, out, OPTIONS)) {
            assertThat(job.resumedFrom()).contains(older);
            assertThat(warnings.text()).contains("Checkpoint " + newer + " is damaged");
            assertThat(until(() -> entries(out), has("StalledRankIssue OPEN")))
                    .filteredOn(entry -> entry.state().equals("OPEN"))
                    .isSubsetOf(log.entries());
        }

        Path only;
        try (Stream<Path> files = Files.walk(state)) {
            only = files.filter(file -> file.endsWith("_metadata"))
                    .findAny()
                    .orElseThrow()
                    .getParent();
        }
        cutShort(only, metadata);
        assertThatThrownBy(() -> Jobs.replay(state, in, out, OPTIONS).close())
                .isInstanceOf(UserException.class)
                .hasMessageContainingAll("cannot read " + only, "delete it to start afresh");
        assertThat(only.resolve("_metadata")).exists();
    }

    @Test
    void theFirstCheckpointThatFailsIsNamedWithItsFolder() throws Exception {
        try (Warnings warnings = new Warnings();
                EmbeddedJob job = Jobs.replay(state, in, out, OPTIONS)) {
            var unused = CompletableFuture.runAsync(job::await);
            Path run = checkpoint(job).getParent();
            // Unlike a lack of permission, this stops root too.
            FileUtils.deleteDirectory(run.toFile());
            Files.createFile(run);

            String said = until(
                    () -> {
                        assertThatThrownBy(() -> checkpoint(job)).isInstanceOf(CompletionException.class);
                        return warnings.text();
                    },
                    text -> text.contains("A checkpoint failed"));
            assertThat(said).contains("state-dir " + run.getParent(), "MiB free");
            Files.delete(run);
        }
    }

    private static Path checkpoint(EmbeddedJob job) {
        return Path.of(URI.create(job.cluster().triggerCheckpoint(job.id()).join()));
    }

    private static void cutShort(Path checkpoint, boolean metadata) throws IOException {
        try (Stream<Path> files = Files.list(checkpoint)) {
            for (Path file :
                    files.filter(each -> each.endsWith("_metadata") == metadata).toList()) {
                byte[] bytes = Files.readAllBytes(file);
                Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
            }
        }
    }
}
