package dev.laggard.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NetworkPortsTest {
    @TempDir
    Path classes;

    private void write(String file, String text) throws IOException {
        Files.createDirectories(classes.resolve(file).getParent());
        Files.writeString(classes.resolve(file), text + "\n");
    }

    @Test
    void reportsRealPortsThatWentDownOrFlappedForTenMinutes() throws IOException {
        write("infiniband/mlx5_0/ports/1/state", "4: ACTIVE");
        write("infiniband/mlx5_1/ports/1/state", "1: DOWN");
        write("net/eth0/device/vendor", "0x15b3");
        write("net/eth0/operstate", "up");
        write("net/eth0/carrier_down_count", "1");
        write("net/veth7/operstate", "up");
        NetworkPorts ports = new NetworkPorts(classes);
        assertThat(ports.read(Instant.EPOCH)).isEmpty();

        write("infiniband/mlx5_0/ports/1/state", "1: DOWN");
        write("net/eth0/carrier_down_count", "2");
        write("net/veth7/operstate", "down");
        ports.read(Instant.ofEpochSecond(15));

        assertThat(ports.read(Instant.ofEpochSecond(30))).isEqualTo(Map.of("mlx5_0/1", 15L, "eth0", 15L));
        assertThat(ports.read(Instant.ofEpochSecond(700))).isEmpty();
    }
}
