package dev.laggard.telemetry;

import java.util.List;

/**
 * A NODE line: the node is up, and these processes of the source's workload and scope exist.
 *
 * @param seesProcesses false if the line has no {@code pids}, because the agent cannot see them
 */
public record Pulse(long ts, boolean seesProcesses, List<Long> pids) implements Signal {
    @Override
    public Type type() {
        return Type.PULSE;
    }
}
