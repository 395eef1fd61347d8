package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.Timesheet;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Means;
import dev.laggard.judge.internal.stats.Occasions;
import dev.laggard.judge.internal.stats.Quantiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Says where a job's lost time went. Every rank's step is longer by the same amount, which the rank spends either at its
 * own work or waiting in calls. Its <i>part</i> is how much of the loss became its own work:
 *
 * <ul>
 *   <li>1 for the rank that holds the job up, or more if it had slack before;
 *   <li>0 for a rank that waits for it, or less if its calls used to be hidden under its work;
 *   <li>about the same for all ranks if they have all slowed, and 0 for all if the network has.
 * </ul>
 *
 * <p>Each rank is measured against its own past, so what its place in the job always cost it does not count.
 */
final class LossAccount {
    /** A node with more than this of the greatest part is not just waiting. Tuned on the scorecard. */
    static final double MAX_WAITING_PART = 0.4;

    private static final int MIN_HEALTHY_ROWS = 4;
    /** A healthy window this many times as long as most holds a pause, such as a checkpoint. */
    private static final int PAUSE_FACTOR = 3;

    private static final double LOWER_QUARTILE = 0.25;
    /** Routing that is uneven anyway moves a rank's share of the data by up to this much. */
    static final double MIN_DATA_GROWTH = 0.1;

    /** A past that is this many times shorter than the loss may have been a lucky spell, unless it has this many windows. */
    private static final int MAX_LOSS_OVER_PAST = 4;

    private static final int LONG_PAST = 24;

    /** One process's windows before the loss and during it. */
    record Entry(TrainingProcess process, List<Timesheet.Row> healthy, List<Timesheet.Row> slowed, double part) {
        boolean hasFairPast() {
            return healthy.size() >= Math.min(LONG_PAST, slowed.size() / MAX_LOSS_OVER_PAST);
        }

        /** As a part of the time. */
        double usualLag() {
            Timesheet.Row sum = Timesheet.Row.sum(healthy);
            return sum.lag() / sum.span();
        }

        /** For each window of the loss, its lag beyond the usual. */
        double[] delays() {
            double usual = usualLag();
            return slowed.stream().mapToDouble(row -> row.lagBeyond(usual)).toArray();
        }

        /** The variance of its lag for each microsecond of a healthy window. */
        double noise() {
            double usual = usualLag();
            double squares = healthy.stream()
                    .mapToDouble(row -> Math.pow(row.lagBeyond(usual), 2))
                    .sum();
            return squares / Timesheet.Row.sum(healthy).span() * healthy.size() / (healthy.size() - 1);
        }

        /** How far the growth of its gaps beyond the other's is from chance, by how much that varies from window to window. */
        double sigmasAbove(Entry other) {
            return Means.sigmasBetween(leads(healthy, other.healthy), leads(slowed, other.slowed));
        }

        /** The same for its gaps during the loss, whatever they were before. */
        double sigmasAhead(Entry other) {
            return Means.sigmasBetween(new double[2], leads(slowed, other.slowed));
        }

        private static double[] leads(List<Timesheet.Row> own, List<Timesheet.Row> others) {
            Map<Long, Double> byEnd = new HashMap<>();
            others.forEach(row -> byEnd.put(row.end(), row.gap() / row.span()));
            return own.stream()
                    .mapToDouble(row -> row.gap() / row.span() - byEnd.getOrDefault(row.end(), Double.NaN))
                    .filter(lead -> !Double.isNaN(lead))
                    .toArray();
        }

        /** How much later than its peers it enqueues its collectives during the loss. */
        double lateness() {
            return slowed.isEmpty() ? 0 : Timesheet.Row.sum(slowed).meanLateness();
        }

        /** How much more that is than before. */
        double addedLateness() {
            return slowed.isEmpty()
                    ? 0
                    : lateness() - Timesheet.Row.sum(healthy).meanLateness();
        }

        /** How much more of its time its all-to-all data can account for than before. */
        double dataGrowth() {
            Timesheet.Row before = Timesheet.Row.sum(healthy);
            Timesheet.Row during = Timesheet.Row.sum(slowed);
            return during.uneven() / during.span() - before.uneven() / before.span();
        }
    }

    private final Loss loss;
    private final Set<TrainingProcess> roots;
    private final boolean drifts;
    private final List<Entry> entries = new ArrayList<>();
    private final Map<TrainingProcess, Entry> byProcess = new HashMap<>();

    LossAccount(TrainingJob job, Loss loss) {
        this.loss = loss;
        this.roots = TreeRoot.of(job);
        boolean drifted = job.stragglers().wasHostBoundBy(loss.since());
        List<Timesheet.Row> commonPast =
                drifted && job.stragglers().wasGpuBoundSince(loss.since()) ? typicalPast(job) : List.of();
        this.drifts = drifted && commonPast.isEmpty();
        for (TrainingProcess process : job.processes()) {
            WorkState state = process.work();
            if (state != null) {
                add(process, commonPast.isEmpty() ? past(state) : commonPast, state.timesheet());
            }
        }
        entries.sort(Comparator.comparingDouble(entry -> -entry.part()));
        entries.forEach(entry -> byProcess.put(entry.process(), entry));
    }

    private List<Timesheet.Row> past(WorkState state) {
        return withoutPauses(state.timesheet().rows(loss.healthyFrom(), loss.since()));
    }

    /** A rank's own past shows only how far its CPU had drifted, which no longer matters. Empty if none is known. */
    private List<Timesheet.Row> typicalPast(TrainingJob job) {
        List<List<Timesheet.Row>> pasts = job.processes().stream()
                .map(TrainingProcess::work)
                .filter(Objects::nonNull)
                .map(this::past)
                .filter(rows -> rows.size() >= MIN_HEALTHY_ROWS)
                .sorted(Comparator.comparingDouble(LossAccount::gapShare))
                .toList();
        return pasts.isEmpty() ? List.of() : pasts.get((pasts.size() - 1) / 2);
    }

    private void add(TrainingProcess process, List<Timesheet.Row> healthy, Timesheet timesheet) {
        List<Timesheet.Row> slowed = new ArrayList<>(timesheet.rows(loss.since(), Long.MAX_VALUE));
        slowed.removeIf(row -> loss.pause() > 0 && 2 * row.span() > loss.pause());
        Timesheet.Row during = Timesheet.Row.sum(slowed);
        // Calls that CoMMA gave up timing leave no rows. Those were waited in, unlike records that were lost.
        double time = Coverage.any(process, member -> member.reclaimedAt() > loss.since())
                ? Math.max(during.span(), loss.micros() / 2)
                : during.span();
        if (healthy.size() >= MIN_HEALTHY_ROWS && time > 0) {
            double before = gapShare(healthy);
            entries.add(new Entry(process, healthy, slowed, before + (during.gap() / time - before) / loss.share()));
        }
    }

    private static List<Timesheet.Row> withoutPauses(List<Timesheet.Row> rows) {
        double longest = rows.isEmpty()
                ? 0
                : PAUSE_FACTOR * Quantiles.sampled(rows, Timesheet.Row::span).median();
        return rows.stream().filter(row -> row.span() <= longest).toList();
    }

    private static double gapShare(List<Timesheet.Row> rows) {
        Timesheet.Row sum = Timesheet.Row.sum(rows);
        return sum.gap() / sum.span();
    }

    Loss loss() {
        return loss;
    }

    /** Whether the parts may come of CPUs that drift apart, as {@link HostBound} explains. */
    boolean drifts() {
        return drifts;
    }

    /** Of the processes that were measured both before and during the loss, the greatest part first. */
    List<Entry> entries() {
        return entries;
    }

    /** The greatest part among some processes, or NaN if none of them was measured. */
    double greatestPart(Predicate<TrainingProcess> among) {
        return entries.stream()
                .filter(entry -> among.test(entry.process()))
                .mapToDouble(Entry::part)
                .findFirst()
                .orElse(Double.NaN);
    }

    @Nullable
    Entry entry(TrainingProcess process) {
        return byProcess.get(process);
    }

    /** NaN if the process was not measured. */
    double part(TrainingProcess process) {
        Entry entry = byProcess.get(process);
        return entry == null ? Double.NaN : entry.part();
    }

    /** In how many windows it has lagged, each counted by its size. */
    double occasions(TrainingProcess process) {
        Entry entry = byProcess.get(process);
        return entry == null ? 0 : Occasions.count(entry.delays());
    }

    /** As {@link #greatestPart}, without the roots of trees, which look as late as any node below them. */
    double greatestRival(Predicate<TrainingProcess> among) {
        return greatestPart(process -> !roots.contains(process) && among.test(process));
    }

    /** Without those roots too, the greatest part first. */
    List<Entry> worstOfEachNode() {
        Map<Node, Entry> worst = new LinkedHashMap<>();
        entries.stream()
                .filter(entry -> !roots.contains(entry.process()))
                .forEach(entry -> worst.putIfAbsent(entry.process().node(), entry));
        return List.copyOf(worst.values());
    }

    /** The part of a rank that only waits: the lower quartile on the other nodes, or on this one if it is the only one. */
    double waitingPart(TrainingProcess process) {
        List<Entry> others = entries.stream()
                .filter(entry -> entry.process().node() != process.node())
                .toList();
        return Quantiles.sampled(others.isEmpty() ? entries : others, Entry::part)
                .quantile(LOWER_QUARTILE);
    }

    /** Whether one of these ranks has been getting enough more data to account for the loss, as a hot expert does. */
    boolean isDueToData(Predicate<TrainingProcess> among) {
        return entries.stream()
                .anyMatch(entry -> among.test(entry.process())
                        && entry.dataGrowth() >= Math.max(MIN_DATA_GROWTH, loss.share() / 3));
    }

    /** How far the growth of a process's lag is beyond chance, by its own noise or the job's, whichever is more. */
    double sigmas(Entry entry) {
        double noise = Math.max(
                entry.noise(),
                entries.stream().mapToDouble(Entry::noise).average().orElseThrow());
        double during = Timesheet.Row.sum(entry.slowed()).span();
        double before = Timesheet.Row.sum(entry.healthy()).span();
        // If every rank has slowed, so has its noise grown.
        return Arrays.stream(entry.delays()).sum()
                / Math.sqrt(noise / (1 - loss.share()) * during * (1 + during / before));
    }
}
