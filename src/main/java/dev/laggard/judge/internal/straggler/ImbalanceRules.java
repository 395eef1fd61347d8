package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.explain.Phrases;
import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WindowHistory;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What slows a job when no node can be blamed. */
public final class ImbalanceRules {
    private static final int MIN_SLICES = 10;
    /** An open finding stands until its measure falls to this part of the threshold. */
    private static final double HYSTERESIS = 0.6;

    private static final int MAX_LINKS = 8;

    private ImbalanceRules() {}

    public static void review(TrainingJob job, Tick tick, FindingBuffer findings) {
        if (Coverage.comparesRanks(job) && job.incidents().verdict(Kind.STRAGGLERS) == null) {
            reviewStages(job, tick, findings);
            reviewBalance(job, tick, findings);
        }
    }

    private static double threshold(TrainingJob job, Kind kind, double setting) {
        return job.incidents().verdict(kind) == null ? setting : HYSTERESIS * setting;
    }

    private static void reviewStages(TrainingJob job, Tick tick, FindingBuffer findings) {
        Map<Integer, List<TrainingProcess>> byStage = new TreeMap<>();
        for (TrainingProcess process : job.processes()) {
            if (process.stage() != TrainingProcess.NO_STAGE
                    && process.busy > 0
                    && !Coverage.mayHaveWaitedUnseen(process)) {
                byStage.computeIfAbsent(process.stage(), stage -> new ArrayList<>())
                        .add(process);
            }
        }
        if (byStage.size() < 2 || slices(job) < MIN_SLICES) {
            return;
        }
        List<List<TrainingProcess>> stages = new ArrayList<>(byStage.values());
        List<TrainingProcess> heaviest = stages.stream()
                .max(Comparator.comparingDouble(ImbalanceRules::busy))
                .orElseThrow();
        double others = Quantiles.sampled(stages, ImbalanceRules::busy).medianWithout(busy(heaviest));
        double excess = busy(heaviest) / others - 1;
        if (excess < threshold(job, Kind.OVERLOADED_STAGE, tick.thresholds().stageExcess)) {
            job.lifecycle(findings).update(Kind.OVERLOADED_STAGE, null);
            return;
        }
        boolean replicated = heaviest.stream()
                .flatMap(process -> process.memberships().stream())
                .anyMatch(member -> member.communicator().spansNodes() && member.work != null);
        Verdict verdict = Verdict.note(
                Kind.OVERLOADED_STAGE,
                tick.now(),
                replicated ? Action.NONE : Action.INVESTIGATE,
                "Pipeline stage " + heaviest.get(0).stage() + " has " + Phrases.percent(excess)
                        + " more work than the other stages, which wait for it.",
                List.of(
                        "Its ranks work " + Phrases.percent(busy(heaviest)) + " of the time, and the others "
                                + Phrases.percent(others) + ".",
                        replicated
                                ? "It is as heavy in every replica, so no machine is at fault."
                                : "It has no replica to compare with, so " + Phrases.nodes(heaviest)
                                        + " may be slow instead."),
                "Move layers from that stage to the others.");
        double mean =
                stages.stream().mapToDouble(ImbalanceRules::busy).average().orElseThrow();
        raise(job, verdict, busy(heaviest) - mean, findings);
    }

    private static double busy(List<TrainingProcess> stage) {
        return Quantiles.sampled(stage, process -> process.busy).lowerMedian();
    }

    private static long slices(TrainingJob job) {
        return job.communicators().stream()
                .mapToLong(communicator -> communicator.slicer == null ? 0 : communicator.slicer.workNoise.slices())
                .max()
                .orElse(0);
    }

    private static void reviewBalance(TrainingJob job, Tick tick, FindingBuffer findings) {
        List<WindowHistory> slicers = new ArrayList<>();
        for (Communicator communicator : job.communicators()) {
            WindowHistory slicer = communicator.slicer;
            if (slicer != null
                    && slicer.workNoise.slices() >= MIN_SLICES
                    && (communicator.spansNodes() || job.nodeCount() == 1)
                    && !Coverage.mayHaveWaitedUnseen(
                            communicator.members().get(0).process())) {
                slicers.add(slicer);
            }
        }
        if (slicers.isEmpty()) {
            return;
        }
        double spread = Quantiles.sampled(slicers, slicer -> slicer.workNoise.overTime())
                .median();
        if (spread < threshold(job, Kind.UNEVEN_WORKLOAD, tick.thresholds().unevenSpread)) {
            job.lifecycle(findings).update(Kind.UNEVEN_WORKLOAD, null);
            return;
        }
        Verdict verdict = Verdict.note(
                Kind.UNEVEN_WORKLOAD,
                tick.now(),
                Action.NONE,
                "The work is uneven: a different rank is slowest at each step, so no machine is at fault.",
                List.of("A rank's work varies by " + Phrases.percent(spread)
                        + " from step to step. A straggler takes longer to show through that."),
                "Balance the batches, for example by packing sequences to equal lengths.");
        raise(
                job,
                verdict,
                Quantiles.sampled(slicers, slicer -> slicer.imbalance).median(),
                findings);
    }

    /** These are the job's own nature, so they have a share but no running total. */
    private static void raise(TrainingJob job, Verdict verdict, double share, FindingBuffer findings) {
        var cost = new Finding.Cost(
                Math.max(0, Math.min(1, share)), 0, job.processes().size(), job.nodeCount());
        job.lifecycle(findings).raise(verdict, cost);
    }

    static @Nullable Verdict unplaced(List<TrainingProcess> processes, List<Evidence.SlowLink> links, Tick tick) {
        if (processes.isEmpty() && links.isEmpty()) {
            return null;
        }
        List<String> statements = new ArrayList<>();
        List<String> steps = new ArrayList<>();
        if (processes.stream().anyMatch(Coverage::mayHaveWaitedUnseen)) {
            statements.add("Late, or waiting for a late rank in calls that CoMMA did not time: "
                    + Phrases.processes(processes) + ".");
            steps.add(
                    "Set NCCL_PROFILER_P2P_RECV_SAMPLE_RATE=1.0, NCCL_PROFILER_TRACK_KERNEL_CH=true and NCCL_PROFILER_TRACK_PROXYOP=true to place it.");
        } else if (!processes.isEmpty()) {
            statements.add("Most nodes have a slow rank or link: " + Phrases.processes(processes) + ".");
            steps.add("Look for what those ranks share: their place in the program, or a part of the network.");
        }
        if (!links.isEmpty()) {
            statements.add(Phrases.count(links.size(), "link") + " between "
                    + Phrases.list(links.stream()
                            .flatMap(link -> Stream.of(link.from(), link.to()))
                            .map(rank -> rank.host().isEmpty() ? rank.instance() : rank.host())
                            .distinct()
                            .toList())
                    + " are slow, and nothing tells which end is at fault.");
            steps.add("Test each of those nodes against a third.");
        }
        return new Verdict(
                Kind.UNPLACED_SLOWDOWN,
                tick.now(),
                "Part of the job is slow, but the telemetry cannot tell the culprit from its victims.",
                List.of(),
                Action.INVESTIGATE,
                Confidence.MEDIUM,
                new Evidence(
                        statements, List.of(), links.stream().limit(MAX_LINKS).toList()),
                steps);
    }
}
