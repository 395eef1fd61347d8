package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.PaceHistory;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.stats.Quantiles;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a job that has begun to lose time in some of its steps, again and again, while the rest are as quick as ever. */
final class RecurringSlowdown {
    /** Holds two bursts of a GPU that throttles every minute. */
    static final long LASTING = 120 * SECOND;

    private static final int MIN_DELAYS = 6;
    /** A delay is longer than a garbage collection, and this many times any that the job had before. Tuned on the scorecard. */
    private static final long MIN_DELAY = 7 * SECOND / 10;

    private static final double OVER_THE_PAST = 2.5;
    /** The past has this many laps, and time for this many delays. A shorter one may lie between two of the job's own. */
    private static final int MIN_PAST = 12;

    private static final double MIN_DELAYS_DUE = 1.5;

    /** As a part of its period. */
    private static final double TIMER_ERROR = 0.02;

    private RecurringSlowdown() {}

    /** Null unless there is one that no incident has counted. */
    static @Nullable Loss find(TrainingJob job, Thresholds thresholds) {
        Loss loss = Loss.clear(job, thresholds);
        return loss != null && recurs(loss, job, thresholds) && isNew(loss, job) ? loss : null;
    }

    private static boolean recurs(Loss loss, TrainingJob job, Thresholds thresholds) {
        return loss.share() >= thresholds.minSlowdown
                && loss.comesInLumps()
                && loss.micros() >= LASTING
                && loss.occasions() >= MIN_DELAYS
                && loss.meanLump() >= MIN_DELAY
                && loss.goesOn(job);
    }

    private static boolean isNew(Loss loss, TrainingJob job) {
        List<PaceHistory.TimedLap> laps = job.stragglers().pace().after(loss.healthyFrom());
        return loss.healthy().laps() >= Math.max(MIN_PAST, MIN_DELAYS_DUE * loss.laps() / loss.occasions())
                && laps.stream().noneMatch(lap -> lap.charged() || lap.micros() > SlowLaps.MAX_LAP)
                && laps.stream()
                        .filter(lap -> lap.end() <= loss.since())
                        .allMatch(lap -> OVER_THE_PAST * loss.healthy().lostIn(lap) <= loss.meanLump())
                && !areTicksOfATimer(laps)
                && !OtherWork.hasChanged(loss.healthyFrom(), loss.since(), job);
    }

    /** A monitoring thread may be what times the laps, and each tick that it skips makes one a whole period longer. */
    private static boolean areTicksOfATimer(List<PaceHistory.TimedLap> laps) {
        double period = Quantiles.sampled(laps, PaceHistory.TimedLap::pace).lowerMedian();
        return laps.stream()
                .mapToDouble(lap -> lap.pace() / period)
                .allMatch(ticks -> Math.abs(ticks - Math.rint(ticks)) <= TIMER_ERROR);
    }
}
