package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WindowHistory;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.NoiseModel;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.judge.internal.straggler.Window.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * Compares the ranks of one slice with their peers of the same role. It compares durations and never clocks.
 *
 * <p><b>Work</b> is the time between one call's end and the GPU's arrival at the next. Where CoMMA does not show that
 * arrival, a CPU that runs ahead hides it, and <b>lateness</b> is the fallback: all ranks end a collective together, so
 * the one that had it enqueued for the shortest time came last.
 */
final class PeerComparison {
    private static final double MAX_PER_SLICE = 5;
    /** No garbage collection explains a slice this long, so it may count for more. */
    private static final long LONG_SLICE = 10 * SECOND;

    private static final double MAX_PER_LONG_SLICE = 7;
    /** A rank that waits elsewhere is late here, and that lateness counts again for each call that its CPU is ahead. */
    private static final double RUN_AHEAD = 3;

    private final WindowHistory slicer;
    private final Window slice;
    private final Tick tick;
    private final double threshold;

    private record Measured(Cusum excess, Cusum.Reading reading) {}

    PeerComparison(TrainingJob job, WindowHistory slicer, Window slice, Tick tick) {
        this.slicer = slicer;
        this.slice = slice;
        this.tick = tick;
        threshold = threshold(job, tick);
    }

    /** More ranks give chance more tries. */
    static double threshold(TrainingJob job, Tick tick) {
        return tick.thresholds().evidence + Math.log(job.processes().size());
    }

    /** Says whether any two ranks could be compared. */
    boolean run() {
        Map<Long, List<Sample>> byRole = new LinkedHashMap<>();
        List<Sample> alike = new ArrayList<>();
        for (Sample sample : slice.samples()) {
            if (alike.isEmpty() || alike.get(0).role() != sample.role()) {
                alike = byRole.computeIfAbsent(sample.role(), role -> new ArrayList<>());
            }
            alike.add(sample);
            TrainingProcess process = sample.member().process();
            float busy = (float) sample.work() / slice.wall();
            process.busy += (busy - process.busy) / (process.busy == 0 ? 1 : 8);
        }
        List<List<Sample>> groups =
                byRole.values().stream().filter(peers -> peers.size() > 1).toList();
        weigh(groups, this::work, slicer.workNoise);
        weigh(groups.stream().filter(this::needsLateness).toList(), this::lateness, slicer.latenessNoise);
        return !groups.isEmpty();
    }

    private boolean needsLateness(List<Sample> peers) {
        CommunicatorRank member = peers.get(0).member();
        return !Coverage.seesArrivals(member) && member.process().stage() == TrainingProcess.NO_STAGE;
    }

    private List<Measured> work(List<Sample> peers) {
        boolean sameSmall =
                peers.stream().allMatch(sample -> sample.small() == peers.get(0).small());
        Quantiles all = Quantiles.sampled(peers, sameSmall ? Sample::work : Sample::coarseWork);
        double mostOfTheCleared = all.median();
        for (Sample sample : peers) {
            Cusum excess = sample.member().work;
            if (excess == null || excess.score < threshold / 4) {
                mostOfTheCleared =
                        Math.max(mostOfTheCleared, (double) (sameSmall ? sample.work() : sample.coarseWork()));
            }
        }
        slicer.imbalance += ((mostOfTheCleared - all.median()) / slice.wall() - slicer.imbalance)
                / Math.min(16, 1 + slicer.workNoise.slices());
        List<Measured> measured = new ArrayList<>(peers.size());
        for (Sample sample : peers) {
            CommunicatorRank member = sample.member();
            double own = sameSmall ? sample.work() : sample.coarseWork();
            double others = all.medianWithout(own);
            member.work = member.work == null ? new Cusum() : member.work;
            measured.add(new Measured(member.work, reading(own - others, Math.min(own, others), own, others)));
        }
        return measured;
    }

    private List<Measured> lateness(List<Sample> peers) {
        Quantiles queued = Quantiles.sampled(peers, Sample::queued);
        Quantiles elsewhere = Quantiles.sampled(peers, Sample::elsewhere);
        List<Measured> measured = new ArrayList<>(peers.size());
        for (Sample sample : peers) {
            CommunicatorRank member = sample.member();
            double others = queued.medianWithout((double) sample.queued());
            double late = others - (double) sample.queued();
            double excuse =
                    RUN_AHEAD * Math.max(0, sample.elsewhere() - elsewhere.medianWithout((double) sample.elsewhere()));
            member.lateness = member.lateness == null ? new Cusum() : member.lateness;
            double unexcused = late > 0 ? Math.max(0, late - excuse) : late;
            // The work that made it late is unseen, and may be all of the slice.
            Cusum.Reading reading = reading(unexcused, (double) slice.wall(), (double) sample.queued(), others);
            measured.add(new Measured(member.lateness, reading));
        }
        return measured;
    }

    /** The excess is measured against at least half the slice, so that a difference in almost nothing is nothing. */
    private Cusum.Reading reading(double difference, double smaller, double own, double peers) {
        double wall = (double) slice.wall();
        double excess = Math.signum(difference) * Math.log1p(Math.abs(difference) / Math.max(smaller, wall / 2));
        return new Cusum.Reading(excess, difference / wall, own / wall, peers / wall);
    }

    private void weigh(List<List<Sample>> groups, Function<List<Sample>, List<Measured>> measure, NoiseModel noise) {
        List<Measured> all = new ArrayList<>();
        for (List<Sample> peers : groups) {
            List<Measured> measured = measure.apply(peers);
            if (measured.size() >= 4) {
                noise.addSpread(Quantiles.sampled(measured, one -> one.reading().excess())
                        .lowerSpread());
            }
            all.addAll(measured);
        }
        if (all.isEmpty()) {
            return;
        }
        noise.addChanges(changes(all, excess -> excess.last), changes(all, excess -> excess.lastButOne));
        double most = Math.min(slice.wall() >= LONG_SLICE ? MAX_PER_LONG_SLICE : MAX_PER_SLICE, noise.surprise());
        // Among few ranks the noise shows only over time, so their first slices count for little.
        most = Math.min(most, (all.size() - 1.0) * (noise.slices() + 1));
        var scale = new Cusum.Scale(
                Math.log1p(tick.thresholds().minExcess), noise.sigma(), Math.max(1, most), noise.threshold(threshold));
        int outliers = 0;
        double chancePeak = 0;
        for (Measured one : all) {
            outliers += one.excess().add(one.reading(), scale, tick.now() - slice.wall(), tick.now()) ? 1 : 0;
            chancePeak = Math.max(chancePeak, one.excess().takeChancePeak());
        }
        noise.addOutliers(outliers, all.size());
        noise.addChancePeak(chancePeak);
    }

    private static double[] changes(List<Measured> all, ToDoubleFunction<Cusum> earlier) {
        double[] changes = new double[all.size()];
        int count = 0;
        for (Measured one : all) {
            double change = Math.abs(one.reading().excess() - earlier.applyAsDouble(one.excess()));
            if (!Double.isNaN(change)) {
                changes[count++] = change;
            }
        }
        return Arrays.copyOf(changes, count);
    }
}
