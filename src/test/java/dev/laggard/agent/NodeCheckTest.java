package dev.laggard.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.Installed;
import dev.laggard.agent.NodeCheck.Result;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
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
        "NCCL_TELEMETRY_MODE, 3",
        "NCCL_PROFILER_LATENCY_FILE, DIR/job/latency.txt",
        "NCCL_PROFILER_LATENCY_FILE, DIR/job/deeper/latency-%p.txt",
        "NCCL_PROFILER_LATENCY_FILE, /home/latency-%p.txt",
        "NCCL_PROFILER_GPUVIZ_LIB, libGPUViz.so",
        "NCCL_PROFILER_HEARTBEAT, false",
        "NCCL_PROFILER_HEARTBEAT_UPLOAD_INTERVAL, 10"
    })
    void namesTheOneWrongSetting(String name, String value) throws IOException {
        Map<String, String> environment = new HashMap<>(Map.of(
                "NCCL_TELEMETRY_MODE",
                "4",
                "NCCL_PROFILER_LATENCY_FILE",
                dir + "/job/latency-%p.txt",
                "NCCL_PROFILER_GPUVIZ_LIB",
                Files.writeString(dir.resolve(".tap"), "LaggardTap_v1").toString(),
                "NCCL_PROFILER_HEARTBEAT",
                "true"));
        environment.put(name, value.replace("DIR", dir.toString()));

        assertThat(CommaCheck.run(dir, environment).stream().filter(result -> !result.passed()))
                .extracting(Result::subject)
                .containsExactly(name);
    }
}
