package dev.laggard.agent;

import dev.laggard.agent.NodeCheck.Result;
import dev.laggard.settings.Durations;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Checks CoMMA's settings in a job's environment. */
final class CommaCheck {
    private static final String MODE = "NCCL_TELEMETRY_MODE";
    private static final String LATENCY_FILE = "NCCL_PROFILER_LATENCY_FILE";
    private static final String LIBRARY = "NCCL_PROFILER_GPUVIZ_LIB";
    private static final String USE_GPUVIZ = "NCCL_PROFILER_USE_GPUVIZ";
    private static final String HEARTBEAT = "NCCL_PROFILER_HEARTBEAT";
    private static final String INTERVAL = "NCCL_PROFILER_HEARTBEAT_UPLOAD_INTERVAL";
    private static final long MAX_TAP_BYTES = 8 << 20;

    private CommaCheck() {}

    static List<Result> run(Path dir, Map<String, String> environment) {
        if (environment.keySet().stream().noneMatch(name -> name.startsWith("NCCL_PROFILER_") || name.equals(MODE))) {
            return List.of(Result.ok("CoMMA", "not checked: run this in a job's environment to check its settings"));
        }
        List<Result> results = new ArrayList<>(List.of(
                mode(environment.getOrDefault(MODE, "")),
                latencyFile(dir, environment.getOrDefault(LATENCY_FILE, "")),
                library(environment.getOrDefault(LIBRARY, "")),
                tapSwitch(environment.getOrDefault(USE_GPUVIZ, "")),
                heartbeat(environment.getOrDefault(HEARTBEAT, ""), environment.getOrDefault(INTERVAL, "10s"))));
        results.addAll(tracing(environment));
        return results;
    }

    private static Result mode(String mode) {
        String remedy = "Set it to 3 (uploads to Google where that is set up) or 1 (never uploads).";
        return switch (mode) {
            case "1", "2", "3" -> Result.ok(MODE, mode);
            case "4" ->
                Result.warning(MODE, "4, so Google's uploader also fills /tmp with files that nothing rotates", remedy);
            case "" -> Result.warning(MODE, "not set, which in some builds of CoMMA turns it off", remedy);
            case "0" -> Result.failed(MODE, "0, which turns CoMMA off", remedy);
            default -> Result.failed(MODE, mode + " is not a mode from 0 to 4", remedy);
        };
    }

    private static Result tapSwitch(String value) {
        return CommaTracing.isFalse(value)
                ? Result.failed(
                        USE_GPUVIZ,
                        value + ", so CoMMA never loads the tap: no heartbeats and no link speeds",
                        "Set it to true, also outside Google Cloud.")
                : Result.ok(USE_GPUVIZ, "on");
    }

    /** Only warnings, since a job may do without these on purpose, as with comma-light.env. */
    private static List<Result> tracing(Map<String, String> environment) {
        List<Result> warnings = Arrays.stream(CommaTracing.values())
                .filter(setting -> !setting.isSetIn(environment))
                .map(setting -> Result.warning(
                        setting.variable(),
                        shown(environment.getOrDefault(setting.variable(), "")) + ", so " + setting.lossWithout,
                        "Set it to " + setting.wanted + ", as comma.env does."))
                .toList();
        return warnings.isEmpty() ? List.of(Result.ok("tracing", "the full settings")) : warnings;
    }

    private static Result latencyFile(Path dir, String template) {
        Path top = dir.toAbsolutePath().normalize();
        Path file = Path.of(template).normalize();
        boolean followed = file.endsWith("latency-%p.txt")
                && file.startsWith(top)
                && file.getNameCount() - top.getNameCount() <= 2;
        return followed
                ? Result.ok(LATENCY_FILE, template)
                : Result.failed(LATENCY_FILE, shown(template), "Set it to " + top + "/JOB/latency-%p.txt.");
    }

    private static Result library(String path) {
        return isTap(Path.of(path))
                ? Result.ok(LIBRARY, path)
                : Result.failed(
                        LIBRARY,
                        path.isEmpty() ? shown(path) : path + " is missing or is not the tap",
                        "Set it to the full path of liblaggard-tap.so.");
    }

    private static boolean isTap(Path library) {
        try {
            return Files.isRegularFile(library)
                    && Files.size(library) < MAX_TAP_BYTES
                    && Files.readString(library, StandardCharsets.ISO_8859_1).contains("LaggardTap_v");
        } catch (IOException e) {
            return false;
        }
    }

    private static Result heartbeat(String wanted, String interval) {
        if (!CommaTracing.isTrue(wanted)) {
            return Result.failed(
                    HEARTBEAT, shown(wanted), "Set it to true; the gIB 1.1.1 bundle sends none otherwise.");
        }
        boolean prompt = interval.matches("(\\d{1,9}(d|h|m|s|ms|us))+")
                && Durations.parse(interval).compareTo(Duration.ofMinutes(1)) <= 0;
        return prompt
                ? Result.ok(HEARTBEAT, "every " + interval)
                : Result.failed(INTERVAL, interval, "Set it to 10s, or to another duration of at most a minute.");
    }

    private static String shown(String value) {
        return value.isEmpty() ? "not set" : value;
    }
}
