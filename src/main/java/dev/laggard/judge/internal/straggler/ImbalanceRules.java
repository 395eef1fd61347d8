package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.IncidentLifecycle;
import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.DataExcuse;
import dev.laggard.judge.internal.model.PeerGroup;
import dev.laggard.judge.internal.model.StragglerState;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.verdict.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Imbalance that is the job's own nature, so that no node is at fault: a heavy stage, uneven batches, a hot expert. */
public final class ImbalanceRules {
    /** Enough windows for the smoothed figures to have settled. */
    private static final int MIN_WINDOWS = 10;
    /** An open finding stands until its measure falls to this part of the threshold. */
    private static final double HYSTERESIS = 0.6;

    private final TrainingJob job;
    private final Tick tick;
    private final IncidentLifecycle incidents;

    private ImbalanceRules(TrainingJob job, Tick tick, FindingBuffer findings) {
        this.job = job;
        this.tick = tick;
        this.incidents = job.lifecycle(findings);
    }

    public static void review(TrainingJob job, Tick tick, FindingBuffer findings) {
        StragglerState state = job.stragglers();
        boolean settled = state.driftNoise().windows() >= MIN_WINDOWS
                || !settledGroups(job).isEmpty();
        if (settled && Coverage.comparesRanks(job) && !job.incidents().isOpen(Kind.STRAGGLERS)) {
            ImbalanceRules rules = new ImbalanceRules(job, tick, findings);
            rules.reviewStages();
            rules.reviewBatches();
            rules.reviewExperts();
        }
    }

    private static List<PeerGroup> settledGroups(TrainingJob job) {
        return job.stragglers().groups().values().stream()
                .filter(group ->
                        group.workNoise().windows() >= MIN_WINDOWS && Coverage.isRecent(group.measuredAt(), job))
                .toList();
    }

    private void reviewStages() {
        Map<Integer, List<TrainingProcess>> byStage = new TreeMap<>();
        for (TrainingProcess process : job.processes()) {
            if (process.stage() != TrainingProcess.NO_STAGE && Coverage.isCompared(process, job)) {
                byStage.computeIfAbsent(process.stage(), stage -> new ArrayList<>())
                        .add(process);
            }
        }
        if (byStage.size() < 2) {
            return;
        }
        List<List<TrainingProcess>> stages = new ArrayList<>(byStage.values());
        List<TrainingProcess> heaviest = Collections.max(stages, Comparator.comparingDouble(ImbalanceRules::busy));
        double own = busy(heaviest);
        double others = Quantiles.sampled(stages, ImbalanceRules::busy).medianWithout(own);
        double mean =
                stages.stream().mapToDouble(ImbalanceRules::busy).average().orElseThrow();
        update(
                Kind.OVERLOADED_STAGE,
                own / others - 1,
                tick.thresholds().stageExcess,
                () -> JobFindingText.overloadedStage(heaviest, own, others, tick.now()),
                own - mean);
    }

    private static double busy(List<TrainingProcess> stage) {
        return Quantiles.sampled(
                        stage, process -> Objects.requireNonNull(process.work()).busy())
                .lowerMedian();
    }

    private void reviewBatches() {
        List<PeerGroup> groups = settledGroups(job);
        if (groups.isEmpty()) {
            return;
        }
        double spread =
                Quantiles.sampled(groups, group -> group.workNoise().overTime()).median();
        update(
                Kind.UNEVEN_WORKLOAD,
                spread,
                tick.thresholds().unevenSpread,
                () -> JobFindingText.unevenBatches(spread, tick.now()),
                Quantiles.sampled(groups, PeerGroup::imbalance).median());
    }

    private void reviewExperts() {
        TrainingProcess hottest =
                Collections.max(job.processes(), Comparator.comparingDouble(ImbalanceRules::dataExcess));
        double excess = dataExcess(hottest);
        update(
                Kind.HOT_EXPERT,
                excess,
                tick.thresholds().unevenSpread,
                () -> JobFindingText.hotExpert(hottest, excess, tick.now()),
                excess);
    }

    private static double dataExcess(TrainingProcess process) {
        WorkState state = process.work();
        DataExcuse excuse = state == null ? null : state.dataExcuse();
        return excuse == null ? 0 : excuse.used();
    }

    /** These have a share of the job's time, but no running total. */
    private void update(Kind kind, double measure, double threshold, Supplier<Verdict> verdict, double share) {
        if (measure >= (job.incidents().isOpen(kind) ? HYSTERESIS : 1) * threshold) {
            incidents.raise(verdict.get(), job.cost(share, 0));
        } else {
            incidents.update(kind, null);
        }
    }
}
