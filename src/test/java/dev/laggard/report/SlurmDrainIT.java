package dev.laggard.report;

import static dev.laggard.verdict.Suspect.Cause.COMPUTE;
import static dev.laggard.verdict.Suspect.Cause.NETWORK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.Installed;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs deploy/slurm-drain/drain.py on real entries, against a fake scontrol. */
class SlurmDrainIT {
    private static final String SCONTROL = """
            #!/bin/sh
            here=$(dirname "$0")
            case "$1 $2" in
              "show config") printf 'Configuration data as of now\\nClusterName             = east\\n' ;;
              "show job") [ "$3" = 4711 ] && [ "$SLURM_TIME_FORMAT" = %s ] && cat "$here/job" ;;
              "show hostnames") [ "$3" = 'node-[0000-0003]' ] && printf 'node-%s\\n' 0000 0001 0002 0003 ;;
              *) printf '<%s>' "$@" >>"$here/updates"; echo >>"$here/updates" ;;
            esac
            """;

    private final Instant began = Instant.now().minusSeconds(40);

    @TempDir
    Path directory;

    @BeforeEach
    void fakeSlurm() throws IOException {
        Path scontrol = Files.writeString(directory.resolve("scontrol"), SCONTROL);
        Files.setPosixFilePermissions(scontrol, PosixFilePermissions.fromString("rwx------"));
        Files.createFile(directory.resolve("updates"));
        job("RUNNING", 0, began.minusSeconds(600));
    }

    @Test
    void byDefaultItOnlySaysWhatItWouldDo() throws Exception {
        assertThat(run(slowNetwork(1), "--state", state()))
                .containsOnlyOnce("would run: scontrol update NodeName=node-0001 State=DRAIN");
        assertThat(updates()).isEmpty();

        apply(slowNetwork(1));
        assertThat(updates()).hasSize(1);
    }

    @Test
    void itDrainsOnceForAnIncidentEvenAcrossRestarts() throws Exception {
        apply(slowNetwork(1));
        apply(slowNetwork(1));
        assertThat(updates())
                .singleElement()
                .asString()
                .matches("<update><NodeName=node-0001><State=DRAIN><Reason=laggard: incident [0-9a-f]+>");
    }

    @Test
    void itDrainsOnlyWhatIsAdvised() throws Exception {
        assertThat(apply(open(story().straggler(COMPUTE, 0, 40, 1)))).isEmpty();
        assertThat(updates()).isEmpty();
    }

    @Test
    void theCapHoldsAcrossRestarts() throws Exception {
        assertThat(apply(slowNetwork(0, 1, 2))).contains("left 'node-0002' alone", "cap of 2 drains an hour");
        assertThat(apply(slowNetwork(3))).contains("cap of 2 drains an hour");
        assertThat(updates()).hasSize(2);
    }

    @Test
    void aStaleOrClearedFindingIsLeftAlone() throws Exception {
        assertThat(run(
                        open(story().starting(began.minusSeconds(300)).straggler(NETWORK, 0, 40, 1)),
                        "--apply",
                        "--state",
                        state()))
                .contains("left 'node-0001' alone", "the finding is stale");

        List<String> clearedFirst =
                new ArrayList<>(story().straggler(NETWORK, 0, 40, 1).lines());
        Collections.reverse(clearedFirst);
        assertThat(apply(clearedFirst)).contains("the incident has cleared");
        assertThat(updates()).isEmpty();
    }

    @Test
    void aFindingOfAnotherAttemptJobOrClusterIsLeftAlone() throws Exception {
        assertThat(apply(slowNetwork(7))).contains("does not run on that node");
        assertThat(apply(replaced(slowNetwork(1), "\"east\"", "\"west\""))).contains("another cluster");
        assertThat(apply(replaced(slowNetwork(1), "\"4711\"", "\"4712\""))).contains("scontrol show failed");
        job("RUNNING", 1, began.minusSeconds(600));
        assertThat(apply(slowNetwork(1))).contains("an earlier attempt");
        job("RUNNING", 0, began.plusSeconds(30));
        assertThat(apply(slowNetwork(1))).contains("an earlier attempt");
        job("COMPLETED", 0, began.minusSeconds(600));
        assertThat(apply(slowNetwork(1))).contains("no longer running");
        assertThat(updates()).isEmpty();
    }

    @Test
    void oddNamesAndOddLinesReachNoCommandAndStopNothing() throws Exception {
        List<String> names = List.of("ALL", "node-0000,node-0001", "node-[0000-0003]", "$(id)", "-h", "node-0003");
        List<String> lines = new ArrayList<>(List.of("not JSON", "[]", "{\"jsonPayload\":1}"));
        lines.addAll(open(story().hosts(names::get).straggler(NETWORK, 0, 20, 0, 1, 2, 3, 4, 5)));
        String output = run(lines, "--apply", "--state", state());
        assertThat(output.lines().filter(line -> line.contains("not safe"))).hasSize(5);
        assertThat(output).contains("line 1 is not", "line 2 is not", "line 3 is not");
        assertThat(updates()).singleElement().asString().contains("<NodeName=node-0003>");
    }

    private Story story() {
        return new Story("train", 6).starting(began);
    }

    private List<String> slowNetwork(int... nodes) {
        return open(story().straggler(NETWORK, 0, 40, nodes));
    }

    private static List<String> open(Story story) {
        return story.lines().stream().filter(line -> !line.contains("CLEARED")).toList();
    }

    private static List<String> replaced(List<String> lines, String from, String to) {
        return lines.stream().map(line -> line.replace(from, to)).toList();
    }

    private void job(String state, int restarts, Instant start) throws IOException {
        Files.writeString(directory.resolve("job"), """
                JobId=4711 JobName=a JobState=RUNNING Restarts=0
                   JobState=%s Reason=None Dependency=(null)
                   Requeue=1 Restarts=%d BatchFlag=1 Reboot=0 ExitCode=0:0
                   StartTime=%d EndTime=Unknown Deadline=N/A
                   ReqNodeList=(null) ExcNodeList=(null)
                   NodeList=node-[0000-0003]
                """.formatted(state, restarts, start.getEpochSecond()));
    }

    private String state() {
        return directory.resolve("state.db").toString();
    }

    private List<String> updates() throws IOException {
        return Files.readAllLines(directory.resolve("updates"));
    }

    private String apply(List<String> lines) throws IOException, InterruptedException {
        return run(lines, "--apply", "--state", state(), "--max-age", "900");
    }

    private String run(List<String> lines, String... flags) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(
                        Installed.program("python3").toString(), "deploy/slurm-drain/drain.py")
                .redirectInput(Files.write(directory.resolve("entries"), lines).toFile())
                .redirectErrorStream(true);
        builder.command().addAll(List.of(flags));
        builder.environment().merge("PATH", directory.toString(), (path, fake) -> fake + File.pathSeparator + path);
        Process drain = builder.start();
        String output = new String(drain.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(drain.waitFor()).as(output).isZero();
        return output;
    }
}
