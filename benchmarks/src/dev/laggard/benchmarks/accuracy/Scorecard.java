package dev.laggard.benchmarks.accuracy;

import dev.laggard.settings.UserException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The accuracy scorecard; docs/accuracy.md says how it scores. */
@Command(
        name = "benchmarks/accuracy",
        description =
                "Scores the detector and three plain methods on simulated jobs. Exits with 1 if a target is missed.",
        mixinStandardHelpOptions = true,
        footer = {
            "",
            "Example:",
            "  benchmarks/accuracy --first-seed 100000 --only slowdowns --jobs 60 --max-ranks 64 --settings full --no-plain"
        })
public final class Scorecard implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(
            names = "--first-seed",
            description = "Where seeds start (default: ${DEFAULT-VALUE}, the reported ones). Tune from 100000 up.")
    long firstSeed = 4_100_000;

    @Option(names = "--jobs", description = "Jobs in each section, instead of its usual number.")
    Integer jobs;

    @Option(names = "--max-ranks", description = "Shrink larger jobs to about this power of two (default: 8192).")
    int maxRanks = 8_192;

    @Option(names = "--only", split = ",", description = "Some of: ${COMPLETION-CANDIDATES}.")
    List<Section> sections = List.of(Section.values());

    @Option(
            names = "--replay",
            split = ",",
            paramLabel = "SEED",
            description = "Print a job of the first section and settings, with its truth and findings.")
    List<Long> replays = List.of();

    @Option(
            names = "--capture",
            paramLabel = "FOLDER",
            description = "Also write each replayed job to FOLDER/SECTION-SEED.")
    @Nullable
    Path capture;

    @Option(names = "--settings", split = ",", description = "Of CoMMA: full, default or both (the default).")
    List<Profile> profiles = List.of(Profile.values());

    @Option(names = "--no-plain", description = "Leave out the plain methods.")
    boolean noPlain;

    @Option(names = "--threads", description = "Jobs at a time (default: 2). One of 8,192 ranks needs about 1.5 GB.")
    int threads = 2;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Scorecard()).execute(args));
    }

    @Override
    public Integer call() throws InterruptedException, ExecutionException {
        if (maxRanks < 8 || Integer.bitCount(maxRanks) != 1 || threads < 1 || (jobs != null && jobs < 1)) {
            throw new ParameterException(
                    spec.commandLine(),
                    "--max-ranks must be a power of two from 8, and --jobs and --threads at least 1");
        }
        if (capture != null && replays.isEmpty()) {
            throw new ParameterException(spec.commandLine(), "--capture needs --replay");
        }
        PrintWriter out = spec.commandLine().getOut();
        if (!replays.isEmpty()) {
            replays.forEach(seed -> replay(seed, out));
            return 0;
        }
        List<Result> results = judge(trials());
        double modern =
                new Sample(results).percent(result -> !result.trial().shape().isSerial());
        out.println("Simulated jobs: " + results.size() + ", seeds from " + firstSeed + ", up to " + maxRanks
                + " ranks; " + Markdown.format("%.0f%%", modern) + " overlap or use all-to-all.");
        Markdown markdown = new Markdown(out);
        new Tables(results, markdown).print();
        List<Target> targets = profiles.contains(Profile.FULL) ? Target.of(sections, results) : List.of();
        markdown.head("Targets", "Figure", "Measured", "Target", "Met");
        for (Target target : targets) {
            String measured = Markdown.format(target.pattern(), target.measured());
            markdown.row(target.name(), measured, target.wanted(), target.isMet() ? "yes" : "**no**");
        }
        listMistakes(results, out);
        return targets.stream().allMatch(Target::isMet) ? 0 : 1;
    }

    private void replay(long seed, PrintWriter out) {
        Trial trial = Trials.draw(sections.get(0), seed, maxRanks, profiles.get(0));
        if (capture != null) {
            try {
                out.println("Wrote " + trial.simulation().writeCapture(capture.resolve(trial.section() + "-" + seed)));
            } catch (UserException e) {
                throw new ParameterException(spec.commandLine(), e.getMessage(), e);
            }
        }
        Replay.print(trial, out);
    }

    private List<Trial> trials() {
        List<Trial> trials = new ArrayList<>();
        for (Section section : sections) {
            for (long seed = firstSeed; seed < firstSeed + (jobs == null ? section.jobs : jobs); seed++) {
                for (Profile profile : profiles) {
                    Trial trial = Trials.draw(section, seed, maxRanks, profile);
                    if (profile == Profile.FULL || trial.isCompared()) {
                        trials.add(trial);
                    }
                }
            }
        }
        return trials;
    }

    private List<Result> judge(List<Trial> trials) throws InterruptedException, ExecutionException {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<Future<Result>> running = trials.stream()
                    .map(trial -> pool.submit(() -> judge(trial)))
                    .toList();
            List<Result> results = new ArrayList<>();
            for (Future<Result> result : running) {
                results.add(result.get());
                if (results.size() % 100 == 0) {
                    spec.commandLine().getErr().println(results.size() + " of " + trials.size() + " jobs judged");
                }
            }
            return results;
        } finally {
            pool.shutdownNow();
        }
    }

    private Result judge(Trial trial) {
        boolean plain = !noPlain && trial.isCompared() && trial.profile() == Profile.FULL;
        try {
            return Result.of(trial, plain, finding -> {});
        } catch (RuntimeException e) {
            throw new IllegalStateException("failed on " + trial, e);
        }
    }

    private static void listMistakes(List<Result> results, PrintWriter out) {
        List<Result> wrong = results.stream()
                .filter(result -> !result.mistakes().isEmpty())
                .sorted(Comparator.comparing(result -> result.trial().profile()))
                .toList();
        out.printf("%n### Wrongly judged jobs: %s%n%n", wrong.size());
        wrong.forEach(result -> out.println("- " + result.describe()));
    }
}
