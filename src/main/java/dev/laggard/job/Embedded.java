package dev.laggard.job;

import java.time.Duration;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RpcOptions;
import org.apache.flink.configuration.TaskManagerOptions;

/** Flink inside this process. */
public final class Embedded {
    private static final String LOOPBACK = "127.0.0.1";

    /** Within one process, a missed heartbeat or a late answer only means a busy machine. */
    private static final Duration HEARTBEAT_TIMEOUT = Duration.ofMinutes(10);

    private static final Duration RPC_TIMEOUT = Duration.ofMinutes(2);

    private Embedded() {}

    public static Configuration configuration() {
        return DetectorGraph.configuration()
                .set(RestOptions.BIND_ADDRESS, LOOPBACK)
                .set(RestOptions.ADDRESS, LOOPBACK)
                .set(RestOptions.BIND_PORT, "0")
                .set(JobManagerOptions.BIND_HOST, LOOPBACK)
                .set(JobManagerOptions.ADDRESS, LOOPBACK)
                .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
                .set(TaskManagerOptions.HOST, LOOPBACK)
                // State is on the heap.
                .set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(1))
                .set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, HEARTBEAT_TIMEOUT)
                .set(RpcOptions.ASK_TIMEOUT_DURATION, RPC_TIMEOUT);
    }
}
