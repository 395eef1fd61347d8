package dev.laggard.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.telemetry.JobState;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class SchedulerWatchTest {
    @TempDir
    Path dir;

    @TempDir
    Path bin;

    /** The first six rows are as Slurm 22.05 wrote them. */
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "8|RUNNING|None|0|1|N/A|0|; RUNNING",
                "8|SUSPENDED|None|0|1|N/A|0|; SUSPENDED",
                "8|COMPLETING|None|15|1|N/A|0|; CANCELLED",
                "8|COMPLETING|TimeLimit|15|1|N/A|0|; TIMEOUT",
                "8|COMPLETING|None|0|2|N/A|0|; REQUEUED",
                "8|COMPLETING|NonZeroExitCode|36608|1|N/A|768|; FAILED",
                "8|COMPLETING|None|0|1|N/A|0|; COMPLETED",
                "8|COMPLETED|None|0|1|N/A|768|; ENDED",
                "8|COMPLETING|None|15|1|2026-01-15T03:00:00|0|; PREEMPTED",
                "8|BOOT_FAIL|None|0|1|N/A|0|; ENDED"
            })
    void slurmsRowForThisTaskGivesTheState(String row, JobState.State state) throws IOException {
        Stream<String> array = Stream.of("9|FAILED|NonZeroExitCode|256|0|N/A|0|", row);

        assertThat(Squeue.of("squeue", "slurm-8@1").read(array)).isEqualTo(state);
    }

    @Test
    void onlyThePrologsFoldersAreAskedAbout() {
        assertThat(Stream.of("slurm-8", "slurm--x@0", "train@0").map(folder -> Squeue.of("squeue", folder)))
                .containsOnlyNulls();
        assertThat(Squeue.of("none", "slurm-8@0")).isNull();
    }

    private Rig rigWhoseSqueueRuns(String script) throws Exception {
        Path squeue = Files.writeString(bin.resolve("squeue"), "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(squeue, PosixFilePermissions.fromString("rwx------"));
        return new Rig(dir).start("--squeue", squeue.toString());
    }

    private static String nextState(Rig rig) throws Exception {
        for (int round = 0; round < 1_000 && rig.lastPulse().line("JOB") == null; round++) {
            Thread.sleep(10);
            rig.ship();
        }
        return rig.lastPulse().line("JOB").path("state").asText();
    }

    @Test
    void anExitIsFollowedBySlurmsWord() throws Exception {
        Rig rig = rigWhoseSqueueRuns("echo '8|COMPLETING|None|15|0|N/A|0|'");
        FileChannel process = rig.tap("slurm-8@0", 169, "");
        rig.ship();
        assertThat(rig.lastPulse().line("JOB")).isNull();

        process.close();

        assertThat(nextState(rig)).isEqualTo("CANCELLED");
        rig.stop();
    }

    @Test
    void whenSlurmCannotBeAskedTheEpilogStillEndsTheJob() throws Exception {
        Rig rig = rigWhoseSqueueRuns("echo 'Unable to contact slurm controller'; exit 1");
        rig.tap("slurm-8@0", 169, "").close();
        rig.ship();

        Files.createDirectory(dir.resolve("slurm-8@0/done"));

        assertThat(nextState(rig)).isEqualTo("ENDED");
        assertThat(rig.log()).contains("Unable to contact slurm controller");
        rig.stop();
    }

    @Test
    void aStopHooksWordDoesNotPassToTheRestartedContainer() throws Exception {
        Rig rig = new Rig(dir).start();
        FileChannel first = rig.tap("train@pod", 169, "");
        rig.ship();
        rig.append("train@pod/state", "terminated\r\n");
        assertThat(nextState(rig)).isEqualTo("TERMINATED");
        first.close();
        rig.ship();

        FileChannel second = rig.tap("train@pod", 170, "");
        rig.ship();

        assertThat(rig.lastPids()).isEqualTo("[170]");
        assertThat(rig.lastPulse().line("JOB")).isNull();
        second.close();
        rig.stop();
    }
}
