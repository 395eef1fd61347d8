package dev.laggard.telemetry;

import java.util.List;
import java.util.Map;

/** A HARDWARE line: what DCGM last said of a node's GPUs. */
public record Hardware(long ts, List<Gpu> gpus) implements Signal {
    /** @param readings by DCGM field name without {@code DCGM_FI_DEV_}, such as {@code GPU_TEMP} */
    public record Gpu(int index, String uuid, Map<String, Long> readings) {}

    @Override
    public Type type() {
        return Type.HARDWARE;
    }
}
