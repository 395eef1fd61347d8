package dev.laggard.telemetry;

import java.util.List;
import java.util.Map;

/**
 * A HARDWARE line: what DCGM last said of a node's GPUs, and which of its network ports have failed.
 *
 * @param downPorts by name, how many seconds ago each went down
 */
public record Hardware(long ts, List<Gpu> gpus, Map<String, Long> downPorts) implements Signal {
    public Hardware(long ts, List<Gpu> gpus) {
        this(ts, gpus, Map.of());
    }

    /** @param readings by DCGM field name without {@code DCGM_FI_DEV_}, such as {@code GPU_TEMP} */
    public record Gpu(int index, String uuid, Map<String, Long> readings) {}

    @Override
    public Type type() {
        return Type.HARDWARE;
    }
}
