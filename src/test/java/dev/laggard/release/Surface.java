package dev.laggard.release;

import dev.laggard.cli.Laggard;
import dev.laggard.job.file.JobFileKeys;
import dev.laggard.metrics.Gauges;
import dev.laggard.telemetry.Tally;
import dev.laggard.transport.google.Gauge;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Status;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The kinds of name that a release promises to keep, each listed from the code as it is now. */
enum Surface {
    CLASSES,
    COMMANDS,
    JOB_FILE,
    REASONS,
    METRICS;

    private static final Pattern FLINK_METRIC =
            Pattern.compile("(?:addGroup\\(\"(\\w+)\"\\)\\s*)?\\.(counter|gauge)\\(\\s*\"(\\w+)\"");

    String fileName() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-') + ".txt";
    }

    List<String> lines() throws IOException {
        List<String> lines = switch (this) {
            case CLASSES -> PublicApi.ofProduct();
            case COMMANDS -> command(Laggard.commandLine().getCommandSpec(), "laggard");
            case JOB_FILE -> JobFileKeys.all();
            case REASONS ->
                Arrays.stream(Kind.values())
                        .map(kind -> kind.topic() + " " + kind.reason())
                        .toList();
            case METRICS -> metrics();
        };
        return lines.stream().distinct().sorted().toList();
    }

    /** The agent's jar runs the same {@code agent} command. */
    private static List<String> command(CommandSpec command, String path) {
        List<String> lines = new ArrayList<>(List.of(path));
        for (OptionSpec option : command.options()) {
            for (String name : option.names()) {
                addArgument(path + " " + name, option, lines);
            }
        }
        command.positionalParameters()
                .forEach(parameter ->
                        addArgument(path + " argument " + parameter.index().min(), parameter, lines));
        command.subcommands().forEach((name, sub) -> lines.addAll(command(sub.getCommandSpec(), path + " " + name)));
        return lines;
    }

    private static void addArgument(String name, ArgSpec argument, List<String> lines) {
        lines.add(name);
        if (!argument.required()) {
            lines.add(name + " is optional");
        }
        if (argument.isMultiValue()) {
            lines.add(name + " may repeat");
        }
        for (Object choice : argument.typeInfo().getEnumConstantNames()) {
            lines.add(name + " takes " + choice.toString().toLowerCase(Locale.ROOT));
        }
    }

    private static List<String> metrics() throws IOException {
        List<String> lines = new ArrayList<>();
        for (MetricSnapshot metric : busyGauges().collect()) {
            String name = "prometheus " + metric.getMetadata().getPrometheusName();
            lines.add(name + (metric instanceof CounterSnapshot ? "_total" : ""));
            metric.getDataPoints()
                    .forEach(
                            point -> point.getLabels().forEach(label -> lines.add(name + " label " + label.getName())));
        }
        for (Gauge gauge : Gauge.values()) {
            lines.add("cloud-monitoring " + Gauge.DEFAULT_PREFIX + gauge.path());
        }
        // Flink's exist only in a running job that has every connector, so they are read from the source.
        for (File file : FileUtils.listFiles(new File("src/main/java"), new String[] {"java"}, true)) {
            FLINK_METRIC.matcher(Files.readString(file.toPath())).results().forEach(found -> {
                String group = found.group(1) == null ? "" : found.group(1) + ".";
                lines.add("flink " + found.group(2) + " " + group + found.group(3));
            });
        }
        return lines;
    }

    /** A status that gives every series a value. */
    private static Gauges busyGauges() {
        var node = new Status.Node("1", "host", "zone", Kind.STALLED_RANK, true, List.of(new Status.Rank(0, 1, 1, 1)));
        var incident = new Status.OpenIncident("id", Kind.STALLED_RANK, Action.RESTART);
        Gauges gauges = new Gauges(InstantSource.system());
        gauges.update(new Status("workload", 0, false, 0, false, 0, 0, Tally.NONE, List.of(incident), List.of(node)));
        return gauges;
    }
}
