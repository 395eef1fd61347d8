package dev.laggard.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laggard.Installed;
import dev.laggard.decode.Message;
import dev.laggard.decode.MessageDecoder;
import dev.laggard.telemetry.DeadLetter;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Signal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The C library, loaded by src/test/c/driver.c. */
@EnabledOnOs(OS.LINUX)
@Timeout(300)
class TapIT {
    private static final String ADDRESS = "address,undefined";

    @TempDir
    Path dir;

    private Path folder;

    @BeforeEach
    void nameTheFolder() {
        folder = dir.resolve("job");
    }

    private ProcessBuilder driver(String sanitizer, String... scenario) throws Exception {
        return Programs.withTap(Programs.tapBuild(sanitizer), folder, "driver", scenario);
    }

    private static String run(ProcessBuilder driver) throws Exception {
        Programs.Run run = Programs.run(driver);
        assumeFalse(run.output().contains("unexpected memory mapping"), "this kernel's layout defeats the sanitizer");
        assertThat(run.status()).as(run.output()).isZero();
        return run.output();
    }

    private Path file() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".txt"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private List<JsonNode> lines(String category) throws IOException {
        List<JsonNode> all = new ArrayList<>();
        for (String line : Files.readAllLines(file())) {
            all.add(Lines.JSON.readTree(line));
        }
        assertThat(all.get(0).path("cat").asText()).isEqualTo("SOURCE");
        return all.stream()
                .filter(line -> line.path("cat").asText().equals(category))
                .toList();
    }

    private long sum(int peer, String field) throws IOException {
        return lines("LINK").stream()
                .filter(link -> link.path("peer").asInt() == peer)
                .mapToLong(link -> link.path(field).asLong())
                .sum();
    }

    @ParameterizedTest
    @CsvSource({"'address,undefined', 2", "thread, 3", "'', 1"})
    void countsEveryStepFromSeveralThreadsAndForwardsEveryCall(String sanitizer, String version) throws Exception {
        ProcessBuilder driver = driver(sanitizer, "threads", version);
        driver.environment().remove("LAGGARD_TAP_FORWARD");
        driver.environment().put("LD_LIBRARY_PATH", Programs.tapBuild(sanitizer).toString());
        driver.environment().put("LAGGARD_TAP_LINK_MS", "10");

        assertThat(run(driver).lines())
                .containsExactly(
                        Map.of("1", "init v1 15", "2", "init v2 15 4 Profiler", "3", "init v3 15 4 Profiler 0.3")
                                .get(version),
                        "destroy 77: 14 added, 12 deleted, 320040 measured, 40 events");
        assertThat(lines("HEARTBEAT")).hasSize(40);
        assertThat(List.of(sum(1, "steps"), sum(1, "bytes"), sum(1, "net_us")))
                .containsExactly(80_000L, 81_920_000L, 160_000L);
        assertThat(List.of(sum(2, "steps"), sum(2, "bytes"), sum(2, "net_us")))
                .containsExactly(80_000L, 40_960_000L, 80_000L);
    }

    @Test
    void theDecoderReadsWhatItWrites() throws Exception {
        run(driver("", "threads", "2"));
        List<Signal> signals = new ArrayList<>();
        List<DeadLetter> rejected = new ArrayList<>();
        Message message = new Message(Files.readAllBytes(file()), Map.of("host", "n1"), 1, "tap");
        new MessageDecoder().decode(message, batch -> signals.addAll(batch.signals()), rejected::add);

        assertThat(rejected).isEmpty();
        assertThat(signals.get(1))
                .isInstanceOfSatisfying(
                        Heartbeat.class,
                        heartbeat -> assertThat(heartbeat.active())
                                .containsExactly(
                                        Heartbeat.Active.of(0xf00d00000000beefL, 0, Map.of("all_reduce", 2000L))));
        assertThat(List.of(sum(1, "wait_us"), sum(2, "wait_us"))).containsExactly(240_000L, 0L);
    }

    @Test
    void anOldUploaderGetsNoEvents() throws Exception {
        ProcessBuilder driver = driver(ADDRESS, "threads", "3");
        driver.environment().put("LAGGARD_TAP_FORWARD", Programs.tapBuild(ADDRESS) + "/libold.so");

        assertThat(run(driver)).contains("init v2", "320040 measured, 0 events");
        assertThat(lines("HEARTBEAT")).hasSize(40);
    }

    @ParameterizedTest
    @ValueSource(strings = {"libGPUViz.so", "liblaggard-tap.so", "missing.so"})
    void anUploaderThatRefusesIsItselfOrIsMissingChangesNothing(String library) throws Exception {
        ProcessBuilder driver = driver(ADDRESS, "threads", "2");
        driver.environment().put("LAGGARD_TAP_FORWARD", Programs.tapBuild(ADDRESS) + "/" + library);
        driver.environment().put("UPLOADER_REFUSES", "1");

        assertThat(run(driver)).doesNotContain("destroy");
        assertThat(lines("HEARTBEAT")).hasSize(40);
        assertThat(sum(1, "steps")).isEqualTo(80_000);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "SLURM_JOB_ID=47 SLURMD_NODENAME=n3 SLURM_CLUSTER_NAME=c SLURM_PROCID=9 SLURM_STEP_NUM_TASKS=16"
                        + "|{workload:slurm-47,host:n3,platform:slurm,cluster:c,job:47,attempt:0,global_rank:9,world_size:16}",
                "SLURM_JOB_ID=47 SLURM_RESTART_COUNT=2 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 RANK=10 WORLD_SIZE=16"
                        + " LOCAL_RANK=2 CUDA_VISIBLE_DEVICES=4,5,6,7"
                        + "|{workload:slurm-47,platform:slurm,job:47,attempt:2,global_rank:10,world_size:16,gpu:6}",
                "SLURM_JOB_ID=8 SLURM_ARRAY_JOB_ID=8 SLURM_ARRAY_TASK_ID=2 SLURM_JOB_NAME=n SLURM_JOB_USER=u"
                        + " SLURM_JOB_PARTITION=p"
                        + "|{workload:slurm-8,platform:slurm,job:8,attempt:0,job_name:n,user:u,partition:p,array_task:8_2}",
                "TORCHELASTIC_RUN_ID=none TORCHELASTIC_RESTART_COUNT=1 RANK=x LOCAL_RANK=3|{attempt:1,gpu:3}",
                "RAY_CLUSTER_NAME=t RAY_JOB_ID=02 KUBERNETES_SERVICE_HOST=k LAGGARD_POD=p LAGGARD_LABELS=a=b=c,,d,e="
                        + "|{workload:ray-t,platform:kubernetes,cluster:t,job:02,pod:p,ray_job_id:02,labels:{a:b=c,e:}}",
                "SLURM_JOB_ID=47 LAGGARD_WORKLOAD=w LAGGARD_JOB=j RANK=1 LAGGARD_GLOBAL_RANK=5 LAGGARD_WORLD_SIZE=4"
                        + "|{workload:w,platform:slurm,job:j,attempt:0,global_rank:5}"
            })
    void saysWhoTheProcessIs(String variables, String expected) throws Exception {
        ProcessBuilder driver = driver(ADDRESS, "heartbeats", "0");
        Stream.of(variables.split(" "))
                .map(pair -> pair.split("=", 2))
                .forEach(pair -> driver.environment().put(pair[0], pair[1]));
        run(driver);

        ObjectNode source = (ObjectNode) lines("SOURCE").get(0);
        assertThat(file().getFileName()).hasToString("tap-" + source.path("pid") + ".txt");
        assertThat(source.remove(List.of("cat", "version", "pid", "ts"))
                        .toString()
                        .replace("\"", ""))
                .isEqualTo(expected);
    }

    @Test
    void anyBytesInTheEnvironmentStillMakeJson() throws Exception {
        ProcessBuilder driver = driver(ADDRESS, "heartbeats", "0");
        String script = "export LAGGARD_JOB=\"$(printf 'a\"\\\\\\n\\303\\251\\377\\355\\240\\200\\303')\"; exec \"$@\"";
        driver.command().addAll(0, List.of("/bin/sh", "-c", script, "sh"));
        driver.environment().put("LAGGARD_POD", "p".repeat(5000));
        run(driver);

        assertThat(lines("SOURCE").get(0).path("job").asText()).isEqualTo("a\"\\\n\u00e9?????");
        assertThat(lines("SOURCE").get(0).path("pod").asText()).hasSize(256);
    }

    @Test
    void aHeartbeatIsOnDiskEvenIfTheProcessExitsAtOnce() throws Exception {
        run(driver("", "heartbeats", "3"));

        assertThat(lines("HEARTBEAT")).hasSize(3);
    }

    @Test
    void memoryIsBoundedAndWhatDoesNotFitIsReported() throws Exception {
        assertThat(run(driver(ADDRESS, "odd-calls")))
                .contains("1 lines could not be written", "1807 connections beyond");
        assertThat(lines("HEARTBEAT")).hasSize(1);
        assertThat(lines("LINK")).hasSize(8191);
    }

    @Test
    void diskIsBounded() throws Exception {
        ProcessBuilder driver = driver(ADDRESS, "heartbeats", "500");
        driver.environment().put("LAGGARD_TAP_MAX_KB", "4");
        run(driver);

        assertThat(folder.toFile().listFiles()).hasSize(2).allMatch(file -> file.length() < 4096 + 200);
        assertThat(lines("HEARTBEAT")).isNotEmpty();
    }

    @Test
    void aFullDiskLeavesWholeLinesAndACount() throws Exception {
        String output = run(driver(ADDRESS, "full-disk"));

        assertThat(output)
                .containsOnlyOnce("cannot write")
                .contains(51 - lines("HEARTBEAT").size() + " lines could not");
    }

    @Test
    void aDeadDiskDoesNotStopTheJob() throws Exception {
        ProcessBuilder driver = driver("", "threads", "2");
        driver.environment().put("LD_PRELOAD", Programs.tapBuild("") + "/libdead_disk.so");

        assertThat(run(driver)).isEmpty();
        assertThat(folder).doesNotExist();
    }

    @Test
    void aMissingFolderIsUsedOnceItIsThere() throws Exception {
        folder = dir.resolve("not/yet");
        Process process = driver(ADDRESS, "wait", "2").start();
        try {
            assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("waiting");
            Files.createDirectories(folder);
            process.getOutputStream().close();
            assertThat(process.waitFor()).isZero();
            assertThat(process.getErrorStream())
                    .asString(UTF_8)
                    .contains("No such file or directory", "2 lines could not");
        } finally {
            process.destroyForcibly();
        }
        assertThat(lines("HEARTBEAT")).hasSize(1);
    }

    @Test
    void withNoFolderNamedItSaysSo() throws Exception {
        ProcessBuilder driver = driver(ADDRESS, "threads", "2");
        driver.environment().remove("NCCL_PROFILER_LATENCY_FILE");

        assertThat(run(driver)).contains("set NCCL_PROFILER_LATENCY_FILE or LAGGARD_TAP_DIR");
    }

    @Test
    void theAgentSeesADeathEvenIfAForkedChildLivesOn() throws Exception {
        Process process = driver("", "orphan").start();
        Rig rig = new Rig(dir).start();
        List<ProcessHandle> children = List.of();
        try {
            assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("forked");
            children = process.children().toList();
            rig.ship();
            assertThat(rig.lastPids()).isEqualTo("[" + process.pid() + "]");

            process.destroyForcibly().waitFor();
            rig.ship();
            assertThat(rig.lastPids()).isEqualTo("[]");
            assertThat(children).singleElement().matches(ProcessHandle::isAlive);
        } finally {
            children.forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            rig.stop();
        }
    }

    @Test
    void theAgentSeesALifeInAnotherPidNamespace() throws Exception {
        List<String> unshare = List.of(Installed.program("unshare").toString(), "--user", "--pid", "--kill-child");
        assumeFalse(
                Programs.run(new ProcessBuilder(Stream.concat(unshare.stream(), Stream.of("true"))
                                        .toList()))
                                .status()
                        != 0,
                "needs pid namespaces");
        ProcessBuilder driver = driver("", "wait", "1");
        driver.command().addAll(0, unshare);
        Process process = driver.start();
        Rig rig = new Rig(dir).start();
        try {
            assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("waiting");
            rig.ship();
            assertThat(rig.lastPids()).isEqualTo("[1]");

            process.getOutputStream().close();
            process.waitFor();
            rig.ship();
            assertThat(rig.lastPids()).isEqualTo("[]");
        } finally {
            process.destroyForcibly();
            rig.stop();
        }
    }

    @Test
    void aRotationLosesNoHeartbeatAndIsNoDeath() throws Exception {
        ProcessBuilder driver = driver("", "each-line");
        driver.environment().put("LAGGARD_TAP_MAX_KB", "4");
        Process process = driver.start();
        Rig rig = new Rig(dir).start();
        try {
            for (int beat = 0; beat < 200; beat++) {
                process.getOutputStream().write('\n');
                process.getOutputStream().flush();
                rig.ship();
                assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("sent");
            }
            rig.ship();
        } finally {
            process.destroyForcibly();
            rig.stop();
        }

        assertThat(rig.sent.stream().flatMap(sent -> sent.lines().stream()).filter(line -> line.contains("HEARTBEAT")))
                .hasSize(200)
                .isSorted();
        assertThat(rig.pulses())
                .isNotEmpty()
                .allMatch(pulse -> pulse.line("NODE").path("pids").size() == 1);
    }
}
