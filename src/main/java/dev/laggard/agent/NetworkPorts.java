package dev.laggard.agent;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Watches the node's InfiniBand, RoCE and Ethernet ports in sysfs. One that was never seen up is simply unused. */
final class NetworkPorts {
    static final Path SYSTEM = Path.of("/sys/class");

    /** As long as the detector takes a reading for evidence. */
    private static final Duration REMEMBER = Duration.ofMinutes(10);

    /** @param downs the kernel's count of times that it went down, which shows a flap between two readings */
    private record Port(boolean up, String downs) {}

    private final Path classes;
    private final Map<String, Instant> wentDown = new TreeMap<>();
    private Map<String, Port> last = Map.of();

    NetworkPorts(Path classes) {
        this.classes = classes;
    }

    /** The ports that went down lately, each with how many seconds ago. */
    Map<String, Long> read(Instant now) {
        Map<String, Port> ports = new HashMap<>();
        for (Path device : list(classes.resolve("infiniband"))) {
            for (Path port : list(device.resolve("ports"))) {
                ports.put(
                        device.getFileName() + "/" + port.getFileName(),
                        new Port(text(port, "state").endsWith("ACTIVE"), text(port, "counters/link_downed")));
            }
        }
        for (Path device : list(classes.resolve("net"))) {
            // Virtual interfaces come and go with containers.
            if (Files.exists(device.resolve("device"))) {
                ports.put(
                        device.getFileName().toString(),
                        new Port(text(device, "operstate").equals("up"), text(device, "carrier_down_count")));
            }
        }
        last.forEach((name, before) -> {
            // A port that has gone was moved into a container, as with SR-IOV.
            if (before.up() && !ports.getOrDefault(name, before).equals(before)) {
                wentDown.put(Lines.name(name), now);
            }
        });
        last = ports;
        wentDown.values().removeIf(time -> time.isBefore(now.minus(REMEMBER)));
        Map<String, Long> ages = new TreeMap<>();
        wentDown.forEach((name, time) ->
                ages.put(name, Math.max(0, Duration.between(time, now).toSeconds())));
        return ages;
    }

    private static List<Path> list(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        } catch (IOException | UncheckedIOException absent) {
            return List.of();
        }
    }

    private static String text(Path folder, String file) {
        try {
            return Files.readString(folder.resolve(file), StandardCharsets.ISO_8859_1)
                    .strip();
        } catch (IOException absent) {
            return "";
        }
    }
}
