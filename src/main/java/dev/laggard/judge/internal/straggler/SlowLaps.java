package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.PaceHistory;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.stats.Quantiles;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Laps that stand far above the rest, again and again. The rest show the job's healthy pace, so that a fault which comes and
 * goes can be measured even if it has done so from the first step.
 *
 * @param since the start of the laps that were looked at
 * @param lost the microseconds that the slow ones took beyond that pace
 * @param share the part of all the time that this is
 */
record SlowLaps(long since, PaceHistory.Pace healthy, int count, double lost, double share) {
    /** No {@link Timesheet} reaches further back. */
    private static final int MAX_LAPS = 110;

    private static final int MIN_COUNT = 5;
    /** A slow lap is longer by this, which no garbage collection is, and by this many standard deviations. */
    private static final long MIN_DELAY = 3 * SECOND / 5;

    private static final int SIGMAS = 6;
    /** A longer lap holds a pause, or the quiet part of a long step. */
    static final long MAX_LAP = 12 * SECOND;

    private static final double BEYOND_BATCHES = 1.5;

    /** Null unless they cost the job as much as a slowdown must. */
    static @Nullable SlowLaps of(TrainingJob job, Thresholds thresholds) {
        List<PaceHistory.TimedLap> all = Loss.warmLaps(job, thresholds);
        List<PaceHistory.TimedLap> laps = all.subList(Math.max(0, all.size() - MAX_LAPS), all.size());
        if (laps.size() < 2 * MIN_COUNT || laps.stream().anyMatch(lap -> lap.micros() > MAX_LAP)) {
            return null;
        }
        double median = Quantiles.sampled(laps, PaceHistory.TimedLap::pace).lowerMedian();
        double sigma =
                Quantiles.sampled(laps, lap -> Math.abs(lap.pace() - median)).lowerMedian() / Quantiles.QUARTILE;
        Map<Boolean, List<PaceHistory.TimedLap>> bySlow = laps.stream()
                .collect(Collectors.partitioningBy(
                        lap -> lap.pace() - median >= Math.max(SIGMAS * sigma, (double) MIN_DELAY / lap.calls())));
        List<PaceHistory.TimedLap> slow = bySlow.getOrDefault(true, List.of());
        if (slow.size() < MIN_COUNT || !recur(slow, laps)) {
            return null;
        }
        PaceHistory.Pace healthy = PaceHistory.Pace.of(bySlow.getOrDefault(false, List.of()));
        double share = healthy.shareLostIn(laps);
        double lost = slow.stream().mapToDouble(healthy::lostIn).sum();
        // Where laps share a long step, those with fewer calls seem slow, but take no longer than the rest.
        boolean takeLonger =
                Quantiles.sampled(slow, PaceHistory.TimedLap::micros).median()
                        > healthy.micros() / healthy.laps() + MIN_DELAY / 2.0;
        return share < thresholds.minSlowdown || !takeLonger
                ? null
                : new SlowLaps(laps.get(0).start(), healthy, slow.size(), lost, share);
    }

    /** Whether each third of the laps has some. */
    private static boolean recur(List<PaceHistory.TimedLap> slow, List<PaceHistory.TimedLap> laps) {
        long start = laps.get(0).start();
        long length = laps.get(laps.size() - 1).end() - start;
        return slow.stream()
                        .map(lap -> 3 * (lap.start() - start) / length)
                        .distinct()
                        .count()
                == 3;
    }

    /** Whether they lose more than uneven batches can by chance. */
    boolean canConvict(Thresholds thresholds) {
        return share >= BEYOND_BATCHES * thresholds.minSlowdown;
    }

    double meanDelay() {
        return lost / count;
    }
}
