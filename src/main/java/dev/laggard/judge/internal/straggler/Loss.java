package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.PaceHistory;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.stats.Occasions;
import dev.laggard.judge.internal.stats.Quantiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The time that a job has lost since some moment, against its pace just before.
 *
 * @param healthyFrom the start of the laps that {@code healthy} is the pace of
 * @param micros the length of the laps since then
 * @param share the part of that which was lost
 * @param earlyShare the same for the first half of them, or the first {@link #MAX_EARLY_LAPS}
 * @param beginsWithAHiccup whether that is one slow lap, such as a garbage collection, and a run of them comes only later
 * @param medianShare the same for the median lap
 * @param sigmas how far the share is beyond chance, taking each lap to be an independent draw
 * @param occasions over how many laps it is spread
 * @param pause the length of a lap that was left out as a pause of the job's own, or 0
 */
record Loss(
        long healthyFrom,
        long since,
        PaceHistory.Pace healthy,
        int laps,
        double micros,
        double share,
        double earlyShare,
        boolean beginsWithAHiccup,
        double medianShare,
        double sigmas,
        double occasions,
        long pause) {
    /** Enough to average out uneven batches, and few enough to follow a job whose pace drifts. */
    static final int BASELINE_LAPS = 48;

    private static final int MIN_BASELINE_LAPS = 4;
    /** Old evidence has lasted for many laps, of which half would reach into a loss that began long after it. */
    private static final int MAX_EARLY_LAPS = 20;
    /** Real steps vary by this part, however even a few of them are. */
    private static final double MIN_SPREAD = 0.01;
    /** A median varies this many times as much as a mean. */
    private static final double MEDIAN_ERROR = 1.25;

    private static final double LOWER_QUARTILE = 0.25;
    /** No {@link Timesheet} has a healthy past for a loss that began longer ago. */
    private static final int MAX_LAPS = 110;
    /** A lap holds a pause if it lost this much, and {@link #PAUSE_FACTOR} times as much as any other. */
    private static final long MIN_PAUSE = 4 * SECOND;

    private static final int PAUSE_FACTOR = 3;
    /** A loss is looked for at every window, with every possible start, so chance must almost never reach this. */
    private static final double CLEAR_SIGMAS = 5;
    /** Fewer may be a checkpoint and some noise. */
    static final double CLEAR_OCCASIONS = 3.5;
    /** Fewer are one slow lap and some noise. */
    static final double ONE_OCCASION = 1.5;
    /** A loss in under this part of the laps may be garbage collections that fell close together, unless it comes to 3 s. */
    private static final double NEARLY_ALL = 0.8;

    private static final long MIN_SCATTERED_LOSS = 3 * SECOND;

    /** A loss near the threshold is measured under it as often as over. */
    private static final double NEARLY = 0.8;

    private static final double MOST = 2.0 / 3;
    private static final double MAX_MEDIAN_OF_LUMPS = 0.2;
    /** A loss is over if the latest laps have less than this part of it. */
    private static final double MIN_LATE = 0.35;
    /** A lap ends with the first step that takes it past a second. */
    private static final long MIN_LAP_OF_ONE_STEP = 2 * SECOND;

    /** Null if the job has shown no pace before that moment, or none since. */
    static @Nullable Loss since(TrainingJob job, Thresholds thresholds, long since) {
        return since(warmLaps(job, thresholds), since);
    }

    /** The same, against the pace since an earlier loss began. Null if that has shown no pace of its own. */
    static @Nullable Loss onTopOf(Loss earlier, TrainingJob job, long since) {
        return since(job.stragglers().pace().after(earlier.since()), since);
    }

    private static @Nullable Loss since(List<PaceHistory.TimedLap> laps, long since) {
        int before = (int) laps.stream().filter(lap -> lap.end() <= since).count();
        // A fault can begin a lap before the first evidence of it.
        return from(laps, Math.max(Math.min(before, MIN_BASELINE_LAPS), before - 1), before);
    }

    /** Whether the job has shown a pace before that moment, and no lap has ended since, as during a checkpoint. */
    static boolean isPending(TrainingJob job, Thresholds thresholds, long since) {
        return job.stragglers().pace().lastEnd() <= since
                && warmLaps(job, thresholds).size() >= MIN_BASELINE_LAPS;
    }

    /** The job's main loss of pace, found from its laps alone. Null unless it is large, repeated and far beyond chance. */
    static @Nullable Loss clear(TrainingJob job, Thresholds thresholds) {
        List<PaceHistory.TimedLap> laps = warmLaps(job, thresholds);
        int split = laps.isEmpty() ? 0 : changePoint(laps);
        Loss loss = from(laps, split, split);
        boolean isClear = loss != null
                && loss.share >= NEARLY * thresholds.minSlowdown
                && loss.sigmas >= CLEAR_SIGMAS
                && loss.occasions >= CLEAR_OCCASIONS
                && (loss.occasions >= NEARLY_ALL * loss.laps || loss.share * loss.micros >= MIN_SCATTERED_LOSS);
        return isClear ? loss : null;
    }

    static List<PaceHistory.TimedLap> warmLaps(TrainingJob job, Thresholds thresholds) {
        return job.stragglers().pace().after(job.firstSeen() + thresholds.warmUp);
    }

    /** Where a rise in the pace fits best, by least squares, or 0. */
    private static int changePoint(List<PaceHistory.TimedLap> laps) {
        int count = laps.size();
        // A pause counts as no more than twice the usual lap.
        double slowest = 2 * Quantiles.sampled(laps, PaceHistory.TimedLap::pace).median();
        double[] sums = new double[count + 1];
        for (int i = 0; i < count; i++) {
            sums[i + 1] = sums[i] + Math.log(Math.min(slowest, laps.get(i).pace()));
        }
        int best = 0;
        double most = 0;
        for (int split = Math.max(MIN_BASELINE_LAPS, count - MAX_LAPS); split < count - 1; split++) {
            int before = Math.min(split, BASELINE_LAPS);
            double rise = (sums[count] - sums[split]) / (count - split) - (sums[split] - sums[split - before]) / before;
            double fit = rise / Math.sqrt(1.0 / before + 1.0 / (count - split));
            best = fit > most ? split : best;
            most = Math.max(most, fit);
        }
        // A rise that fits best at the limit began before it, and the laps there are no healthy past.
        return count - best >= MAX_LAPS - MIN_BASELINE_LAPS ? 0 : best;
    }

    private static @Nullable Loss from(List<PaceHistory.TimedLap> laps, int healthyEnd, int split) {
        if (healthyEnd < MIN_BASELINE_LAPS || split == laps.size()) {
            return null;
        }
        List<PaceHistory.TimedLap> before = laps.subList(Math.max(0, healthyEnd - BASELINE_LAPS), healthyEnd);
        PaceHistory.Pace healthy = PaceHistory.Pace.of(before);
        List<PaceHistory.TimedLap> after = new ArrayList<>(laps.subList(split, laps.size()));
        long pause = removePause(after, healthy);
        double[] lost = after.stream().mapToDouble(healthy::lostIn).toArray();
        double micros = after.stream().mapToDouble(PaceHistory.TimedLap::micros).sum();
        double share = healthy.shareLostIn(after);
        double spreads =
                Math.max(share / (1 - share) / Math.max(MIN_SPREAD, healthy.spread()), steadyRise(before, after));

        double sigmas = spreads / Math.sqrt(1.0 / healthy.laps() + 1.0 / after.size());
        return new Loss(
                before.get(0).start(),
                laps.get(split).start(),
                healthy,
                after.size(),
                micros,
                share,
                healthy.shareLostIn(after.subList(0, Math.min(MAX_EARLY_LAPS, (after.size() + 1) / 2))),
                beginsWithAHiccup(lost),
                1
                        - healthy.microsPerCall()
                                / Quantiles.sampled(after, PaceHistory.TimedLap::pace)
                                        .median(),
                sigmas,
                Occasions.count(lost),
                pause);
    }

    private static boolean beginsWithAHiccup(double[] lost) {
        int half = (lost.length + 1) / 2;
        return half >= MIN_BASELINE_LAPS
                && Occasions.count(Arrays.copyOf(lost, half)) < ONE_OCCASION
                && Occasions.count(Arrays.copyOfRange(lost, half, lost.length)) >= ONE_OCCASION + 1;
    }

    /** One lap that lost far more than any other holds a checkpoint or an evaluation. Returns its length, or 0. */
    private static long removePause(List<PaceHistory.TimedLap> laps, PaceHistory.Pace healthy) {
        List<PaceHistory.TimedLap> worst = laps.stream()
                .sorted(Comparator.comparingDouble(lap -> -healthy.lostIn(lap)))
                .toList();
        boolean hasPause = laps.size() > 1
                && healthy.lostIn(worst.get(0)) > Math.max(MIN_PAUSE, PAUSE_FACTOR * healthy.lostIn(worst.get(1)));
        return hasPause && laps.remove(worst.get(0)) ? worst.get(0).micros() : 0;
    }

    /**
     * How far most later laps are above the earlier median, in standard deviations. A large job collects garbage so
     * often that this hides a steady loss from the means.
     */
    private static double steadyRise(List<PaceHistory.TimedLap> before, List<PaceHistory.TimedLap> after) {
        double healthy = Quantiles.sampled(before, PaceHistory.TimedLap::pace).median();
        double rise = Quantiles.sampled(after, PaceHistory.TimedLap::pace).quantile(LOWER_QUARTILE) / healthy - 1;
        return rise / MEDIAN_ERROR / Math.max(MIN_SPREAD, usualSpread(before));
    }

    /** The standard deviation of a lap's pace, as a fraction, leaving out the few that stand far out. */
    private static double usualSpread(List<PaceHistory.TimedLap> laps) {
        double median = Quantiles.sampled(laps, PaceHistory.TimedLap::pace).median();
        return Quantiles.sampled(laps, lap -> Math.abs(lap.pace() / median - 1)).median() / Quantiles.QUARTILE;
    }

    /** Whether most laps lose next to nothing. Slow storage, however uneven, costs something in every step. */
    boolean comesInLumps() {
        return medianShare <= MAX_MEDIAN_OF_LUMPS * share;
    }

    /** Whether the job is still as slow: in its last few laps if most laps were, and otherwise in the last third. */
    boolean goesOn(TrainingJob job) {
        List<PaceHistory.TimedLap> all = job.stragglers().pace().after(since);
        int late = Math.min(all.size(), Math.max(MIN_BASELINE_LAPS, 2 * medianShare >= share ? 0 : all.size() / 3));
        return healthy.shareLostIn(all.subList(all.size() - late, all.size())) >= MIN_LATE * share;
    }

    /** What it loses on each occasion. */
    double meanLump() {
        return share * micros / occasions;
    }

    /** Whether it began several laps after that time. */
    boolean beganWellAfter(long time) {
        return (double) (since - time) > CLEAR_OCCASIONS * healthy.micros() / healthy.laps();
    }

    /** Whether its laps all lose about as much. */
    boolean isSteady() {
        return occasions >= MOST * laps;
    }

    /** Whether its laps all lose something, but very different amounts. */
    boolean isLikeStorage() {
        return !comesInLumps() && occasions < NEARLY_ALL * laps;
    }

    /** The length of a step during the loss. A lap of quick steps holds several, and may be all that is known of them. */
    double stepMicros(TrainingJob job) {
        double lap = micros / laps;
        return lap >= MIN_LAP_OF_ONE_STEP || job.stepMicros() == 0 ? lap : Math.min(lap, (double) job.stepMicros());
    }

    /** The same as {@link #sigmas}, but allowing for laps that hold part of a step, whose errors cancel. */
    double likelySigmas() {
        return Math.max(sigmas, share / healthy.errorOver(laps, micros));
    }
}
