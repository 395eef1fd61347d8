package dev.laggard.agent;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The settings that make CoMMA trace more than it does by default. deploy/node/comma.env has them all. */
enum CommaTracing {
    TRACK_KERNEL_CH("true", "calls that stay on NVLink are not timed"),
    TRACK_PROXYOP("true", "a slow GPU can hide behind a CPU that runs ahead of it"),
    TRACK_INTERPROCESS_PROXYOP("true", "sends through another process's NIC may not be timed"),
    P2P_RECV_SAMPLE_RATE("1.0", "a pipeline stage's waiting looks like work"),
    SKIP_SMALL_COLLECTIVE("false", "a wait can hide in a collective of 64 KiB or less"),
    SKIP_SMALL_COLLECTIVE_STEPS("false", "collectives of 64 KiB or less show no GPU arrival or link speed"),
    SKIP_NVLS("false", "all-reduces on NVSwitch show no GPU arrival or link speed"),
    HEARTBEAT_COLLECTIVE_PROGRESS("true", "heartbeats show nothing of a collective that is stuck");

    /** CoMMA's spellings, in any case. For any other it falls back to its default. */
    private static final List<String> TRUE = List.of("true", "y", "yes", "1");

    private static final List<String> FALSE = List.of("false", "n", "no", "0");

    final String wanted;
    final String lossWithout;

    CommaTracing(String wanted, String lossWithout) {
        this.wanted = wanted;
        this.lossWithout = lossWithout;
    }

    String variable() {
        return "NCCL_PROFILER_" + name();
    }

    boolean isSetIn(Map<String, String> environment) {
        String value = environment.getOrDefault(variable(), "");
        return switch (wanted) {
            case "true" -> isTrue(value);
            case "false" -> isFalse(value);
            default -> value.matches("\\d+(\\.\\d*)?") && Double.parseDouble(value) >= Double.parseDouble(wanted);
        };
    }

    static boolean isTrue(String value) {
        return TRUE.contains(value.toLowerCase(Locale.ROOT));
    }

    static boolean isFalse(String value) {
        return FALSE.contains(value.toLowerCase(Locale.ROOT));
    }
}
