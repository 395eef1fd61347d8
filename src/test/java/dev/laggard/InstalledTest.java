package dev.laggard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

class InstalledTest {
    @TempDir
    Path bin;

    @Test
    void findsAProgramByAnyOfItsNames() throws IOException {
        Path program = Files.createFile(bin.resolve("second"));
        assertThat(program.toFile().setExecutable(true)).isTrue();

        assertThat(Installed.program(Map.of("PATH", bin.toString()), "first", "second"))
                .isEqualTo(program);
    }

    @Test
    void aMissingProgramSkipsTheTest() {
        assertThatThrownBy(() -> Installed.program(Map.of("PATH", bin.toString()), "kcat"))
                .isInstanceOf(TestAbortedException.class);
    }

    @Test
    void inCiItFailsTheTest() throws IOException {
        assertThat(Files.readString(Path.of(".ci/run"))).contains("export " + Installed.REQUIRED + "=");
        assertThatThrownBy(() -> Installed.program(Map.of("PATH", bin.toString(), Installed.REQUIRED, "1"), "kcat"))
                .isInstanceOf(AssertionFailedError.class)
                .hasMessageContaining("kcat");
    }
}
