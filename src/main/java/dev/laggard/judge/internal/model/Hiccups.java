package dev.laggard.judge.internal.model;

import dev.laggard.judge.internal.stats.Quantiles;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Single laps that stand far above those around them, as when some rank collects garbage. How many of them a short
 * healthy past had is luck, so a steady loss is measured without any. Those of a fault that comes and goes are its loss.
 */
final class Hiccups {
    private static final int SIGMAS = 4;
    /** Real steps vary by this part, however even a few of them are. */
    private static final double MIN_SPREAD = 0.005;
    /** A lap is compared with this many on each side. */
    private static final int AROUND = 8;

    private static final double LOWER_QUARTILE = 0.25;
    private static final int MIN_ALIKE = 4;

    /** Their part of the healthy time. */
    private double usual;
    // The microseconds that they have taken beyond that, in all and lately.
    private double excess;
    private double recentExcess;
    private boolean isSteady;

    /** The microseconds by which such laps, among some, are longer than the median of those around. */
    static double in(List<PaceHistory.TimedLap> laps, List<PaceHistory.TimedLap> around) {
        Map<Long, List<PaceHistory.TimedLap>> byCalls =
                around.stream().collect(Collectors.groupingBy(PaceHistory.TimedLap::calls));
        // Laps that end in mid-step differ in their pace by where they end, which their count of calls tells.
        byCalls.values().removeIf(alike -> alike.size() < MIN_ALIKE);
        return laps.stream()
                .collect(Collectors.groupingBy(
                        lap -> byCalls.containsKey(lap.calls()) ? lap.calls() : 0, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .mapToDouble(some -> beyond(some.getValue(), byCalls.getOrDefault(some.getKey(), around)))
                .sum();
    }

    private static double beyond(List<PaceHistory.TimedLap> laps, List<PaceHistory.TimedLap> around) {
        double median = Quantiles.sampled(around, PaceHistory.TimedLap::pace).lowerMedian();
        double spread =
                Quantiles.sampled(around, lap -> Math.abs(lap.pace() - median)).lowerMedian() / Quantiles.QUARTILE;
        double most = median + SIGMAS * Math.max(spread, MIN_SPREAD * median);
        return laps.stream()
                .filter(lap -> lap.pace() > most)
                .mapToDouble(lap -> (double) lap.micros() - median * (double) lap.calls())
                .sum();
    }

    void expect(double partOfHealthyTime) {
        usual = partOfHealthyTime;
    }

    /**
     * @param slowed the laps of the slowdown so far
     * @param kept the weight that earlier laps keep in the recent sum
     */
    void add(PaceHistory.TimedLap lap, List<PaceHistory.TimedLap> slowed, double healthyMicros, double kept) {
        int at = (int) slowed.stream().filter(other -> other.end() < lap.end()).count();
        List<PaceHistory.TimedLap> around =
                slowed.subList(Math.max(0, at - AROUND), Math.min(slowed.size(), at + AROUND));
        double more = (around.isEmpty() ? 0 : in(List.of(lap), around)) - usual * healthyMicros;
        excess += more;
        recentExcess = kept * recentExcess + more;
    }

    /** A loss is steady if three laps in four have half of the median's, and the median half of the mean's. */
    void review(List<PaceHistory.TimedLap> slowed, double healthyPace) {
        if (!slowed.isEmpty()) {
            double healthy = healthyPace * (1 - usual);
            Quantiles paces = Quantiles.sampled(slowed, PaceHistory.TimedLap::pace);
            isSteady = 2 * (paces.quantile(LOWER_QUARTILE) - healthy) >= paces.median() - healthy
                    && 2 * (paces.median() - healthy)
                            >= PaceHistory.Pace.of(slowed).microsPerCall() - healthy;
        }
    }

    /** The microseconds of the loss that were only luck. */
    double luck() {
        return isSteady ? excess : 0;
    }

    double recentLuck() {
        return isSteady ? recentExcess : 0;
    }

    /** Returns {@link #luck}, and starts it afresh. */
    double takeLuck() {
        double luck = luck();
        excess = 0;
        return luck;
    }
}
