package dev.laggard.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.job.file.JobFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Fails when a name that any release offered is gone. Put the name back: the stored lists are never edited. */
class ReleasedSurfaceTest {
    private static final String PART = "surface";

    @BeforeAll
    static void recordIfAsked() throws IOException {
        Optional<Path> folder = Releases.folderToRecord(PART);
        if (folder.isPresent()) {
            for (Surface surface : Surface.values()) {
                Files.write(folder.get().resolve(surface.fileName()), surface.lines());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void everythingReleasedIsStillThere(Surface surface) throws IOException {
        List<String> current = surface.lines();
        assertThat(Releases.folders()).isNotEmpty();
        for (Path release : Releases.folders()) {
            List<String> released = Files.readAllLines(release.resolve(PART).resolve(surface.fileName()));
            assertThat(released).isNotEmpty();
            assertThat(PublicApi.broken(released, current))
                    .as("promised by release %s in %s", release.getFileName(), surface.fileName())
                    .isEmpty();
        }
    }

    /** The keys that give a job file its shape are not settings, so no list has them. */
    @Test
    void theSectionsOfAJobFileKeepTheirNames() {
        JobFile job = JobFile.parse("""
                version: 1
                sources: {in: {type: kafka, bootstrap-servers: "127.0.0.1:9092", topics: telemetry}}
                sinks: {out: {type: prometheus}}
                dead-letters: {refused: {type: kafka, bootstrap-servers: "127.0.0.1:9092", topic: refused}}
                settings: {hang.stall-timeout: 90s}
                overrides: [{workloads: ray-*, settings: {hang.stall-timeout: 10m}}]
                """, "job.yaml", Map.of());

        assertThat(job.parts())
                .map(JobFile.Part::id)
                .containsExactly("sources.in", "sinks.out", "dead-letters.refused");
    }
}
