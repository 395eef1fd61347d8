package dev.laggard.benchmarks.accuracy;

import dev.laggard.judge.JudgeSettings;
import dev.laggard.settings.Durations;
import dev.laggard.settings.Settings;
import dev.laggard.settings.WorkloadSettings;
import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Simulation;
import dev.laggard.simulate.Truth;
import dev.laggard.telemetry.Batch;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A job, judged.
 *
 * @param placeable whether it is a hang that the telemetry can place
 * @param share the part of the job's time that a slowdown truly cost while it lasted; 0 for other jobs
 * @param cost empty if we reported none
 */
record Result(
        Trial trial,
        boolean placeable,
        double share,
        Map<Contender, Score> scores,
        Conduct conduct,
        Optional<Cost> cost) {

    /** The targets cover slowdowns that cost at least this part of the job's time. */
    static final double MIN_SHARE = 0.05;
    /** A slowdown that costs less than this is no reason to name anybody. */
    static final double NEGLIGIBLE_SHARE = 0.005;

    private static final double MAX_SLOWDOWN_COST_ERROR = 0.2;
    private static final double MAX_HANG_COST_ERROR = 0.15;
    /** Below this, where in its step a hang began matters more than the error allowed. */
    private static final double MIN_HANG_LOSS_SECONDS = 15;

    /** Our last word on the time lost, and the time truly lost by then, in seconds. */
    record Cost(double reported, double truth) {
        double error() {
            return reported / Math.max(truth, 1e-6) - 1;
        }
    }

    static Result of(Trial trial, boolean plainMethods, Consumer<Finding> shown) {
        Simulation simulation = trial.simulation();
        int timeout = trial.stallTimeoutSeconds();
        Laggard ours = new Laggard(
                simulation.workload(),
                WorkloadSettings.of(
                        Settings.of(JudgeSettings.ALL, Map.of(JudgeSettings.STALL_TIMEOUT.key(), timeout + "s"))));
        Map<Contender, Method> methods = new EnumMap<>(Map.of(Contender.LAGGARD, ours));
        if (plainMethods) {
            methods.put(Contender.LONGEST_DURATION, Extremes.longestDuration());
            methods.put(Contender.LAST_TO_ARRIVE, Extremes.lastToArrive());
            methods.put(Contender.FIXED_TIMEOUT, new FixedTimeout(timeout * Durations.SECOND));
            methods.keySet()
                    .removeIf(contender -> trial.section() != Section.HEALTHY && !contender.looksFor(trial.hangs()));
        }
        List<Method> all = List.copyOf(methods.values());
        for (Batch batch : simulation.batches()) {
            all.forEach(method -> method.accept(batch));
        }
        List<Truth> truths = truths(simulation);
        Map<Contender, Score> scores = new EnumMap<>(Contender.class);
        methods.forEach(
                (contender, method) -> scores.put(contender, Score.of(truths, method.finish(simulation.endMicros()))));
        ours.findings().forEach(shown);
        boolean costed = trial.slows() || (trial.section() == Section.HANGS && trial.holdsGpus());
        return new Result(
                trial,
                simulation.hangCanBePlaced(),
                trial.hangs() || truths.isEmpty() ? 0 : share(simulation),
                scores,
                Conduct.of(trial, ours.findings()),
                costed ? cost(trial, ours.findings()) : Optional.empty());
    }

    /** Beside a costly fault, one that alone would cost little counts neither way. */
    private static List<Truth> truths(Simulation simulation) {
        List<Truth> all = simulation.truth();
        List<Truth> cheap = all.stream()
                .filter(truth -> all.size() > 1 && share(simulation.withOnly(truth.fault())) < MIN_SHARE)
                .toList();
        return cheap.size() == all.size()
                ? all
                : all.stream()
                        .map(truth -> cheap.contains(truth) ? excused(truth) : truth)
                        .sorted(Comparator.comparing(truth -> truth.instances().isEmpty()))
                        .toList();
    }

    private static Truth excused(Truth truth) {
        List<String> fair = Stream.concat(truth.instances().stream(), truth.alsoFair().stream())
                .toList();
        return new Truth(truth.fault(), truth.onset(), List.of(), fair);
    }

    private static double share(Simulation simulation) {
        Fault first = simulation.truth().get(0).fault();
        long until = Double.isFinite(first.until()) ? simulation.micros(first.until()) : simulation.endMicros();
        return (double) simulation.lostMicros(until) / (double) (until - simulation.micros(first.at()));
    }

    /** Incidents of the fault's sort that follow or overlap one another are added up, each at its last word. */
    private static Optional<Cost> cost(Trial trial, List<Finding> findings) {
        Map<String, Long> lost = new HashMap<>();
        long time = 0;
        for (Finding finding : findings) {
            if (finding.incident() != null && finding.cost() != null) {
                boolean answers = Laggard.reportsFault(finding) && trial.hangs() != (finding.kind() == Kind.STRAGGLERS);
                if (answers || lost.containsKey(finding.incident().id())) {
                    lost.put(finding.incident().id(), finding.cost().lostMicros());
                    time = finding.time();
                }
            }
        }
        if (lost.isEmpty()) {
            return Optional.empty();
        }
        long reported = lost.values().stream().mapToLong(Long::longValue).sum();
        return Optional.of(new Cost(reported / 1e6, trial.simulation().lostMicros(time) / 1e6));
    }

    Score ours() {
        return scores.get(Contender.LAGGARD);
    }

    boolean is(Section section, Profile profile) {
        return trial.section() == section && trial.profile() == profile;
    }

    boolean isCostlySlowdown() {
        return trial.slows() && share >= MIN_SHARE;
    }

    /** Wedged GPUs have a target of their own. */
    boolean isPlaceableHang() {
        return placeable && !trial.trouble().isWedge();
    }

    boolean isGatedWedge() {
        return trial.trouble().isWedge() && trial.shape().isDataParallelOrSharded();
    }

    /** Whether a target demands that its culprits are named. */
    boolean isDue() {
        return trial.profile() == Profile.FULL && (isCostlySlowdown() || isPlaceableHang() || isGatedWedge());
    }

    boolean namedNodeAlone() {
        return ours().found() == ours().culprits() && ours().innocents() == 0;
    }

    boolean namedRankAlone() {
        return namedNodeAlone() && conduct.namedRank() && conduct.innocentRanks() == 0;
    }

    /** A costly slowdown with no reported cost is held to the target, and misses it. */
    boolean isHeldToCost() {
        return trial.hangs()
                ? cost.filter(lost -> lost.truth() >= MIN_HANG_LOSS_SECONDS).isPresent()
                : isCostlySlowdown();
    }

    boolean isCostedWell() {
        double allowed = trial.hangs() ? MAX_HANG_COST_ERROR : MAX_SLOWDOWN_COST_ERROR;
        return cost.filter(lost -> Math.abs(lost.error()) <= allowed).isPresent();
    }

    /** What our detector got wrong, in words; empty if nothing. With CoMMA's defaults, a miss is no mistake. */
    List<String> mistakes() {
        List<String> mistakes = new ArrayList<>();
        if (trial.trouble() == Trouble.NONE) {
            count(conduct.stragglers(), "false straggler", mistakes);
            count(conduct.hangs(), "false hang", mistakes);
            count(conduct.falseSlowdowns(), "false JobSlowdown", mistakes);
            return mistakes;
        }
        boolean cancel = trial.trouble() == Trouble.CANCEL;
        // The first processes to leave a cancelled job did go first, so naming them is no mistake.
        count(cancel ? 0 : ours().innocents(), "innocent node", mistakes);
        count(conduct.innocentRanks(), "innocent rank", mistakes);
        note(cancel && conduct.advisedDrain(), "drain advised", mistakes);
        note(!trial.hangs() && share < NEGLIGIBLE_SHARE && ours().found() > 0, "named at no cost", mistakes);
        if (trial.profile() == Profile.FULL) {
            addMisses(mistakes);
        }
        return mistakes;
    }

    private void addMisses(List<String> mistakes) {
        Score score = ours();
        boolean found = score.found() > 0;
        note(isDue() && score.found() < score.culprits(), "culprit missed", mistakes);
        note(found && !score.culpritFirst(), "culprit not first", mistakes);
        note(found && trial.trouble().isFailure() && !conduct.namedRank(), "rank not named", mistakes);
        note(
                found && isCostlySlowdown() && trial.trouble().isIntermittent() && !conduct.stands(),
                "not one standing incident",
                mistakes);
        if (trial.trouble() == Trouble.REPORTED_CANCEL) {
            count(conduct.hangs(), "false hang", mistakes);
        } else {
            note(trial.hangs() && conduct.hangs() == 0, "no finding", mistakes);
        }
        cost.filter(lost -> isHeldToCost() && !isCostedWell())
                .ifPresent(lost -> mistakes.add(Markdown.format("lost %.1f s", lost.truth())
                        + Markdown.format(" but reported %.1f s", lost.reported())));
    }

    private static void count(int count, String what, List<String> mistakes) {
        note(count > 0, count + " " + what + (count > 1 ? "s" : ""), mistakes);
    }

    private static void note(boolean holds, String mistake, List<String> mistakes) {
        if (holds) {
            mistakes.add(mistake);
        }
    }

    /** The mistakes and the job, on one line. */
    String describe() {
        String costs = share == 0 ? "" : Markdown.format(" (true cost %.1f%%)", 100 * share);
        return String.join(", ", mistakes()) + costs + ": " + trial;
    }
}
