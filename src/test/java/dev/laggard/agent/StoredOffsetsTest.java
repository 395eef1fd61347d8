package dev.laggard.agent;

import static dev.laggard.agent.Rig.records;
import static dev.laggard.agent.Rig.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laggard.release.Releases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Starts on the folder that each release's agent left when it died while sending. The file had begun again once, its
 * records 0 and 1 were shipped, and 2 to 4 were in the message that may or may not have arrived.
 */
@EnabledOnOs(OS.LINUX)
class StoredOffsetsTest {
    private static final String PART = "agent";
    private static final String FILE = "job/latency-999999999.txt";

    @ParameterizedTest
    @MethodSource(Releases.EACH)
    void resendsTheUnconfirmedMessageUnchangedAndGoesOn(Path release, @TempDir Path dir) throws Exception {
        Path stored = release.resolve(PART);
        FileUtils.copyDirectory(stored.resolve("dir").toFile(), dir.toFile(), false);
        var unconfirmed = Lines.parse(Files.readString(stored.resolve("unconfirmed-source.json")));
        Rig rig = new Rig(dir);
        rig.append(FILE, text(5, 7));
        try {
            rig.start().ship();
        } finally {
            rig.stop();
        }

        assertThat(rig.latency()).hasSize(2);
        Rig.Sent again = rig.latency().get(0);
        assertThat(again.lines())
                .isEqualTo(
                        Files.readAllLines(stored.resolve("dir").resolve(FILE)).subList(2, 5));
        // The detector knows a repeat by these two.
        assertThat(again.source().get("file_id")).isNotNull().isEqualTo(unconfirmed.get("file_id"));
        assertThat(again.source().get("offset")).isNotNull().isEqualTo(unconfirmed.get("offset"));
        assertThat(rig.latency().get(1).lines()).isEqualTo(records(5, 7));
    }

    @BeforeAll
    static void recordIfAsked(@TempDir Path dir) throws Exception {
        Optional<Path> stored = Releases.folderToRecord(PART);
        if (stored.isEmpty()) {
            return;
        }
        Rig rig = new Rig(dir).start();
        Path file = rig.append(FILE, text(0, 3));
        rig.ship();
        Files.writeString(file, text(0, 2));
        rig.ship();
        rig.append(FILE, text(2, 5));
        rig.afterStoring = lane -> {
            if (lane == Lane.LATENCY) {
                FileUtils.copyDirectory(
                        dir.toFile(), stored.get().resolve("dir").toFile());
                throw new IOException("killed");
            }
        };
        assertThatThrownBy(rig::ship).hasMessage("killed");
        rig.stop();
        Files.writeString(
                stored.get().resolve("unconfirmed-source.json"),
                rig.latency().get(2).source() + "\n");
    }
}
