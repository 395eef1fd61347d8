package dev.laggard.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.Installed;
import dev.laggard.agent.NodeCheck.Result;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class NodeCheckTest {
    @TempDir
    Path dir;

    private List<String> jobs() {
        return NodeCheck.run(dir, Map.of()).stream()
                .filter(result -> result.subject().startsWith("job"))
                .map(result -> (result.passed() ? "ok " : "FAIL ") + result.detail())
                .toList();
    }

    @Test
    void followsAJobFromNothingToHealth() throws IOException {
        Rig files = new Rig(dir);
        assertThat(jobs()).singleElement().asString().startsWith("ok none has written here");

        files.append("job/latency-7.txt", "");
        assertThat(jobs()).containsExactly("FAIL pid 7 has no tap file, so hangs cannot be found");

        try (FileChannel tap = files.tap("job", 7, "")) {
            assertThat(jobs()).containsExactly("FAIL pid 7 lives but has no recent heartbeat");

            files.append("job/tap-7.txt", "{\"cat\":\"HEARTBEAT\"}\n");
            assertThat(jobs()).containsExactly("ok 1 processes send heartbeats, 0 have ended");

            Files.move(dir.resolve("job/latency-7.txt"), dir.resolve("job/comma.json"));
            assertThat(jobs()).hasSize(2).anyMatch(line -> line.startsWith("FAIL comma.json is ignored"));
            assertThat(jobs()).contains("FAIL pid 7 has no latency file, so stragglers cannot be found");
        }
    }

    @Test
    void aMissingSharedOrFullFolderFails() {
        assertThat(NodeCheck.run(dir.resolve("none"), Map.of()).get(0).passed()).isFalse();
        assertThat(NodeCheck.disk(dir, "nfs4", 1L << 40).remedy()).contains("local disk");
        assertThat(NodeCheck.disk(dir, "ext4", 1 << 20).remedy()).contains("1 GiB");
        assertThat(NodeCheck.disk(dir, "xfs", 1L << 40).passed()).isTrue();
    }

    @Test
    void triesToFreeSpaceAndLeavesNothingBehind() {
        Result freeing = NodeCheck.run(dir, Map.of()).get(1);

        assertThat(freeing.passed()).as(freeing.detail()).isEqualTo(Installed.has("fallocate"));
        assertThat(dir).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({
        "NCCL_TELEMETRY_MODE, 0, FAIL",
        "NCCL_TELEMETRY_MODE, on, FAIL",
        "NCCL_TELEMETRY_MODE, 4, WARN",
        "NCCL_TELEMETRY_MODE, '', WARN",
        "NCCL_TELEMETRY_MODE, 1, ok",
        "NCCL_PROFILER_LATENCY_FILE, DIR/job/latency.txt, FAIL",
        "NCCL_PROFILER_LATENCY_FILE, DIR/job/deeper/latency-%p.txt, FAIL",
        "NCCL_PROFILER_LATENCY_FILE, /home/latency-%p.txt, FAIL",
        "NCCL_PROFILER_GPUVIZ_LIB, libGPUViz.so, FAIL",
        "NCCL_PROFILER_USE_GPUVIZ, false, FAIL",
        "NCCL_PROFILER_USE_GPUVIZ, 0, FAIL",
        "NCCL_PROFILER_USE_GPUVIZ, '', ok",
        "NCCL_PROFILER_HEARTBEAT, false, FAIL",
        "NCCL_PROFILER_HEARTBEAT_UPLOAD_INTERVAL, 10, FAIL",
        "NCCL_PROFILER_TRACK_PROXYOP, YES, ok",
        "NCCL_PROFILER_TRACK_PROXYOP, on, WARN",
        "NCCL_PROFILER_SKIP_NVLS, No, ok",
        "NCCL_PROFILER_SKIP_NVLS, true, WARN",
        "NCCL_PROFILER_SKIP_NVLS, '', WARN",
        "NCCL_PROFILER_P2P_RECV_SAMPLE_RATE, 1, ok",
        "NCCL_PROFILER_P2P_RECV_SAMPLE_RATE, 0.5, WARN",
        "NCCL_PROFILER_P2P_RECV_SAMPLE_RATE, 100%, WARN"
    })
    void namesTheOneSettingThatDiffersFromTheShippedOnes(String name, String value, String expected)
            throws IOException {
        Map<String, String> environment = job("comma.env");
        environment.put(name, value.replace("DIR", dir.toString()));

        assertThat(CommaCheck.run(dir, environment).stream()
                        .filter(result -> !result.remedy().isEmpty()))
                .map(result -> (result.passed() ? "WARN " : "FAIL ") + result.subject())
                .isEqualTo(expected.equals("ok") ? List.of() : List.of(expected + " " + name));
    }

    @Test
    void theLightProfilePassesWithAWarningForEachThingThatItLoses() throws Exception {
        Installed.program("fallocate");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder check = new ProcessBuilder(
                java,
                "-cp",
                System.getProperty("java.class.path"),
                "dev.laggard.cli.Laggard",
                "doctor",
                "--node",
                "--dir",
                dir.toString());
        check.environment().keySet().removeIf(name -> name.startsWith("NCCL_"));
        check.environment().putAll(job("comma-light.env"));

        Programs.Run run = Programs.run(check);

        assertThat(run.status()).as(run.output()).isZero();
        assertThat(run.output().lines().filter(line -> line.startsWith("  WARN  ")))
                .hasSameSizeAs(CommaTracing.values());
        assertThat(run.output()).contains("WARN  NCCL_PROFILER_SKIP_NVLS: not set, so ", "Set it to false");
    }

    private Map<String, String> job(String profile) throws IOException {
        Map<String, String> environment = Texts.variables(Texts.read("deploy/node/" + profile));
        environment.put("NCCL_PROFILER_LATENCY_FILE", dir + "/job/latency-%p.txt");
        environment.put(
                "NCCL_PROFILER_GPUVIZ_LIB",
                Files.writeString(dir.resolve(".tap"), "LaggardTap_v1").toString());
        return environment;
    }
}
