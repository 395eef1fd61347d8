package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.track.internal.Lap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A job's recent laps, which tell its pace. One process times them all, since its peers keep step with it. */
public final class PaceHistory {
    /** Five to ten minutes of quick steps. */
    private static final int MAX_LAPS = 256;
    /** The fewest laps whose spread says anything. */
    private static final int MIN_BASELINE_LAPS = 4;
    /** A lap this long, and this many times slower than the median, holds a pause such as a checkpoint. */
    private static final long MIN_PAUSE = 4 * SECOND;

    private static final double PAUSE_FACTOR = 3;
    /** Another process takes over when the timer has been silent for this long and three laps. */
    private static final long TIMER_TIMEOUT = 30 * SECOND;
    /** An evaluation can have laps of another kind. Only when they last this long is the history given up for them. */
    private static final long KIND_TIMEOUT = 300 * SECOND;
    /** Until a history is this long, another kind of lap means that a better marker has been found. */
    private static final long SETTLED = 30 * SECOND;

    /** A step of minutes can have a dozen laps. */
    private static final int RECENT_LAPS = 32;

    private static final int BUFFERED_LAPS = 6;

    /** @param charged whether an incident has counted it, which keeps it out of later baselines */
    public record TimedLap(long end, long micros, long calls, boolean charged) {
        public long start() {
            return end - micros;
        }

        public double pace() {
            return (double) micros / calls;
        }
    }

    /**
     * The pace of some laps, pauses aside.
     *
     * @param spread the standard deviation of one lap's pace, as a fraction
     * @param swing how far the job's progress strays from a steady pace, in microseconds. Laps that do not hold whole
     *     steps have a large spread, but their errors cancel and do not add up
     * @param hiccups the part of the time that went in {@link Hiccups}
     */
    public record Pace(double microsPerCall, double spread, double swing, double micros, int laps, double hiccups) {
        /** Needs at least one lap. */
        public static Pace of(List<TimedLap> some) {
            List<TimedLap> usual = withoutPauses(some);
            double micros = usual.stream().mapToDouble(TimedLap::micros).sum();
            double mean = micros / usual.stream().mapToDouble(TimedLap::calls).sum();
            double squares = 0;
            double behind = 0;
            double behindSum = 0;
            double behindSquares = 0;
            for (TimedLap lap : usual) {
                double late = (double) lap.micros() - mean * (double) lap.calls();
                squares += late * late;
                behind += late;
                behindSum += behind;
                behindSquares += behind * behind;
            }
            int count = usual.size();
            double swing = Math.sqrt(Math.max(0, behindSquares / count - Math.pow(behindSum / count, 2)));
            return new Pace(
                    mean, Math.sqrt(squares * count) / micros, swing, micros, count, Hiccups.in(usual, usual) / micros);
        }

        /** The part of the time that is lost at this pace, against a healthy one. */
        public double lossAgainst(Pace healthy) {
            return 1 - healthy.microsPerCall / microsPerCall;
        }

        /** The microseconds that a lap took beyond this pace. */
        public double lostIn(TimedLap lap) {
            return (double) lap.micros() - microsPerCall * (double) lap.calls();
        }

        /** The part of the time of some laps, pauses too, that was lost against this pace. */
        public double shareLostIn(List<TimedLap> some) {
            return some.stream().mapToDouble(this::lostIn).sum()
                    / some.stream().mapToDouble(TimedLap::micros).sum();
        }

        /** The standard error of {@link #lossAgainst} if nothing has changed. */
        public double errorAgainst(Pace healthy) {
            return healthy.errorOver(laps, micros);
        }

        /** The standard error of a loss against this pace, over some later laps, if nothing has changed. */
        public double errorOver(int laterLaps, double laterMicros) {
            double ifIndependent = spread * Math.sqrt(1.0 / laterLaps + 1.0 / laps);
            return Math.min(ifIndependent, Math.sqrt(2) * swing * (1 / laterMicros + 1 / micros));
        }
    }

    private final List<TimedLap> laps = new ArrayList<>();
    private EarlierPaces earlier = new EarlierPaces();
    private long kind;
    private int timerId;
    private long timedAt;

    /** Whether this process's laps are wanted. */
    public boolean listensTo(TrainingProcess process, long now) {
        long lastLap = laps.isEmpty() ? 0 : laps.get(laps.size() - 1).micros();
        return process.id() == timerId || process.id() == kind || now - timedAt > TIMER_TIMEOUT + 3 * lastLap;
    }

    /** @param end the lap's end in arrival time */
    public void add(TrainingProcess timer, Lap lap, long end, long now) {

        timerId = timer.id();
        timedAt = now;
        // Without a reduction to go by, laps count sends, of which each process makes a different number.
        // Their kind is then the process, which takes over again when it is back.
        long lapKind = lap.kind() == 0 ? timerId : lap.kind();
        if (lapKind != kind && !laps.isEmpty()) {
            long known = lastEnd() - laps.get(0).start();
            if (known > SETTLED && end - lastEnd() < Math.min(known, KIND_TIMEOUT)) {
                return;
            }
            forget();
        }
        kind = lapKind;
        // A new timer may tell of laps that the last one did.
        if (end - lap.micros() / 2 > lastEnd()) {
            if (laps.size() >= MAX_LAPS) {
                TimedLap oldest = laps.remove(0);
                if (!oldest.charged()) {
                    earlier.add(oldest);
                }
            }
            laps.add(new TimedLap(end, lap.micros(), lap.calls(), false));
        }
    }

    /** Laps can be compared only while this stays the same. */
    public long kind() {
        return kind;
    }

    public long lastEnd() {
        return laps.isEmpty() ? 0 : laps.get(laps.size() - 1).end();
    }

    /** The longest of the last few laps, or 0. */
    public long longestLateLap() {
        return laps.subList(Math.max(0, laps.size() - MIN_BASELINE_LAPS), laps.size()).stream()
                .mapToLong(TimedLap::micros)
                .max()
                .orElse(0);
    }

    /** The second longest of the recent laps, so that one checkpoint does not count, or 0. */
    public long recurringLongLap() {
        return laps.subList(Math.max(0, laps.size() - RECENT_LAPS), laps.size()).stream()
                .map(TimedLap::micros)
                .sorted(Comparator.reverseOrder())
                .skip(1)
                .findFirst()
                .orElse(0L);
    }

    /** How long laps can be on their way. CoMMA's buffer holds about 30 records, which can be several steps. */
    public long longestDelivery() {
        return BUFFERED_LAPS * longestLateLap();
    }

    /** The laps that lie mostly after a time. */
    public List<TimedLap> after(long time) {
        return laps.stream().filter(lap -> lap.end() - lap.micros() / 2 > time).toList();
    }

    /** The laps from a time on, or from the last that an incident has counted, without pauses. */
    public List<TimedLap> steadySince(long from) {
        long start = Math.max(
                from,
                laps.stream()
                        .filter(TimedLap::charged)
                        .mapToLong(TimedLap::end)
                        .max()
                        .orElse(0));
        List<TimedLap> later = laps.stream().filter(lap -> lap.start() >= start).toList();
        return later.isEmpty() ? later : withoutPauses(later);
    }

    private static List<TimedLap> withoutPauses(List<TimedLap> some) {
        double median = Quantiles.sampled(some, TimedLap::pace).lowerMedian();
        List<TimedLap> rest = some.stream()
                .filter(lap -> lap.pace() <= PAUSE_FACTOR * median || lap.micros() < MIN_PAUSE)
                .toList();
        // Laps that recur so often are the long part of a step which several laps share.
        return some.size() - rest.size() >= Math.max(2, some.size() / 3.0) ? some : rest;
    }

    /** The pace of the latest healthy laps between two times, or null if there are too few. */
    public @Nullable Pace baseline(long from, long until, int maxLaps) {
        return latest(lap -> !lap.charged(), from, until, maxLaps);
    }

    /** The same for any laps, also those of another slowdown. */
    public @Nullable Pace paceUpTo(long from, long until, int maxLaps) {
        return latest(lap -> true, from, until, maxLaps);
    }

    private @Nullable Pace latest(Predicate<TimedLap> counts, long from, long until, int maxLaps) {
        List<TimedLap> healthy = laps.stream()
                .filter(lap -> counts.test(lap) && lap.start() >= from && lap.end() <= until)
                .toList();
        return healthy.size() < MIN_BASELINE_LAPS
                ? null
                : Pace.of(healthy.subList(Math.max(0, healthy.size() - maxLaps), healthy.size()));
    }

    /** The pace at which the job trained before these laps, which a long evaluation may have filled; 0 if unknown. */
    public double earlierPace() {
        return earlier.training();
    }

    /** Marks as charged, and returns, the laps that end after one time and start before another. */
    List<TimedLap> charge(long from, long until) {
        List<TimedLap> due = new ArrayList<>();
        for (int i = 0; i < laps.size(); i++) {
            TimedLap lap = laps.get(i);
            if (lap.end() > from && lap.start() < until) {
                due.add(lap);
                laps.set(i, new TimedLap(lap.end(), lap.micros(), lap.calls(), true));
            }
        }
        return due;
    }

    /** Lets the present pace become the baseline. */
    public void forget() {
        laps.clear();
        earlier = new EarlierPaces();
    }
}
