package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Timesheet;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Quantiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A process whose own work takes the time that a job loses in its {@link SlowLaps}, while all other nodes wait.
 *
 * @param usual the sum of its other windows
 * @param cover the part of that time which it accounts for; more than 1 where overlapped calls show a delay again
 */
record RecurringDelays(
        TrainingProcess process, List<Timesheet.Row> rows, Timesheet.Row usual, double cover, int count) {
    /** A window holds a delay if the process lags by this part of a slow lap's loss. */
    private static final double MIN_OF_A_DELAY = 0.4;

    private static final double MIN_COVER = 0.6;

    /** Those of all processes that were measured, the greatest cover first. */
    static List<RecurringDelays> of(TrainingJob job, SlowLaps laps) {
        List<RecurringDelays> all = new ArrayList<>();
        for (TrainingProcess process : job.processes()) {
            WorkState state = process.work();
            List<Timesheet.Row> rows =
                    state == null ? List.of() : state.timesheet().rows(laps.since(), Long.MAX_VALUE);
            if (!rows.isEmpty()) {
                double usual =
                        Quantiles.sampled(rows, row -> row.lag() / row.span()).lowerMedian();
                Map<Boolean, List<Timesheet.Row>> byDelayed = rows.stream()
                        .collect(Collectors.partitioningBy(
                                row -> row.lagBeyond(usual) >= MIN_OF_A_DELAY * laps.meanDelay()));
                List<Timesheet.Row> delayed = byDelayed.getOrDefault(true, List.of());
                double cover = Timesheet.Row.sum(delayed).lagBeyond(usual) / laps.lost();
                all.add(new RecurringDelays(
                        process,
                        rows,
                        Timesheet.Row.sum(byDelayed.getOrDefault(false, List.of())),
                        cover,
                        delayed.size()));
            }
        }
        all.sort(Comparator.comparingDouble(one -> -one.cover()));
        return all;
    }

    /** Whether it gets more all-to-all data when it is delayed, as an expert does that is hot now and then. */
    boolean isDueToData() {
        Timesheet.Row all = Timesheet.Row.sum(rows);
        return (all.uneven() - usual.uneven()) / (all.span() - usual.span()) - usual.uneven() / usual.span()
                >= LossAccount.MIN_DATA_GROWTH;
    }

    /** A process whose telemetry has stopped cannot show that it waited. */
    boolean hasWitnessed(RecurringDelays other) {
        return Timesheet.Row.sum(other.rows).end() - Timesheet.Row.sum(rows).end() <= SlowLaps.MAX_LAP;
    }

    /** Whether it accounts for the slow laps, and stands well above the given others. */
    boolean standsAbove(Stream<RecurringDelays> others, SlowLaps laps) {
        return cover >= MIN_COVER
                && count >= MIN_COVER * laps.count()
                && others.allMatch(other -> other.cover <= LossAccount.MAX_WAITING_PART * Math.min(1, cover));
    }
}
