package dev.laggard.benchmarks.speed;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the JMH benchmarks: one fork each, warmed up for as many one-second iterations as are measured. */
final class Micro {
    private Micro() {}

    static void decoding(long iterations) throws RunnerException {
        Map<String, Double> databind = new HashMap<>();
        for (RunResult result : run(DecodingBenchmark.class, "databind", iterations)) {
            databind.put(
                    result.getParams().getParam("lines"),
                    result.getPrimaryResult().getScore());
        }
        for (RunResult result : run(DecodingBenchmark.class, "laggard", iterations)) {
            String lines = result.getParams().getParam("lines");
            double nanos = result.getPrimaryResult().getScore();
            Speed.row(
                    "Decoding " + lines + " lines, against Jackson databind",
                    "%.1fx: %.0f ns a line against %.0f",
                    databind.get(lines) / nanos,
                    nanos,
                    databind.get(lines));
        }
        for (RunResult result : run(MessageBenchmark.class, "decode", iterations)) {
            String file = result.getParams().getParam("file");
            Speed.row(
                    "Decoding a message from a " + file + " file",
                    "%.0f ns",
                    result.getPrimaryResult().getScore());
        }
    }

    static void protoJson(long iterations) throws RunnerException {
        for (String method : List.of("laggard", "jsonFormat")) {
            for (RunResult result : run(ProtoJsonBenchmark.class, method, iterations)) {
                Speed.row(
                        "Decoding " + result.getParams().getParam("input") + " in JSON, " + method,
                        "%.1f us, %.0f KB allocated",
                        result.getPrimaryResult().getScore(),
                        result.getSecondaryResults().get("gc.alloc.rate.norm").getScore() / 1e3);
            }
        }
    }

    static void detector(long iterations) throws RunnerException {
        for (RunResult result : run(DetectorBenchmark.class, "detect", iterations)) {
            double nanos = result.getSecondaryResults().get("records").getScore();
            Speed.row("Tracking and judging, " + result.getParams().getParam("job"), "%.0f ns a record", nanos);
        }
    }

    private static Collection<RunResult> run(Class<?> benchmark, String method, long iterations)
            throws RunnerException {
        return new Runner(new OptionsBuilder()
                        .include(benchmark.getSimpleName() + "\\." + method + "$")
                        .addProfiler(GCProfiler.class)
                        .forks(1)
                        .warmupIterations((int) iterations)
                        .warmupTime(TimeValue.seconds(1))
                        .measurementIterations((int) iterations)
                        .measurementTime(TimeValue.seconds(1))
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .run();
    }
}
