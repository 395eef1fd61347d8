package dev.laggard.judge.internal.model;

import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.Occasions;
import java.util.Arrays;
import java.util.List;

/** A process whose own work has taken the time that its job lost. It keeps what was usual, to tell when that ends. */
@SuppressWarnings("NullAway.Init") // set by the factory
public final class Holdup {
    /** Whether it goes on is judged over at least this many windows. */
    private static final int RECENT_WINDOWS = 6;

    /** @param sheet the sum of the process's healthy windows */
    public record Usual(long lapKind, PaceHistory.Pace pace, Timesheet.Row sheet) {}

    private long since;
    private double share;
    private Usual usual;
    private boolean isAlone;
    /** If it shows in the process's enqueues rather than in its gaps, by how much they became later; otherwise 0. */
    private double addedLateness;
    /** A window with more lag than this, beyond the usual, is one in which it held the job up. */
    private double minDelay;

    private long lastSlowAt;
    private long interval;
    private long longestDelay;
    private Cusum.Reading figures;

    /**
     * @param share the part of its time that the job has lost in the {@code slowed} windows
     * @param addedLateness 0 unless its enqueues show it
     */
    public static Holdup of(
            long since, double share, Usual usual, List<Timesheet.Row> slowed, boolean isAlone, double addedLateness) {
        Holdup holdup = new Holdup();
        holdup.since = since;
        holdup.share = share;
        holdup.usual = usual;
        holdup.isAlone = isAlone;
        holdup.addedLateness = addedLateness;
        double[] delays = slowed.stream().mapToDouble(holdup::delayIn).toArray();
        holdup.minDelay = Arrays.stream(delays).sum() / Occasions.count(delays) / 2;
        holdup.note(slowed);
        return holdup;
    }

    /** It goes on while the job still loses half as much, and the process's lag still covers that. */
    public void review(Timesheet timesheet, PaceHistory pace, long windowMicros) {
        long from = pace.lastEnd() - Math.max(RECENT_WINDOWS * windowMicros, 2 * interval);
        List<Timesheet.Row> rows = timesheet.rows(from, Long.MAX_VALUE);
        List<PaceHistory.TimedLap> laps = pace.after(from);
        if (rows.isEmpty() || laps.isEmpty() || pace.kind() != usual.lapKind()) {
            return;
        }
        double loss = usual.pace().shareLostIn(laps);
        Timesheet.Row sum = Timesheet.Row.sum(rows);
        if (2 * loss >= share && 2 * delayIn(sum) >= share * sum.span()) {
            note(rows);
        }
    }

    /** The time for which it held the job up. */
    private double delayIn(Timesheet.Row row) {
        return isLateHost()
                ? share * row.span() * (row.meanLateness() - usual.sheet().meanLateness()) / addedLateness
                : row.lagBeyond(usual.sheet().lag() / usual.sheet().span());
    }

    private void note(List<Timesheet.Row> rows) {
        for (Timesheet.Row row : rows) {
            double delay = delayIn(row);
            if (row.end() > lastSlowAt && delay >= minDelay) {
                interval = lastSlowAt == 0 ? 0 : Math.max(interval, row.end() - lastSlowAt);
                longestDelay = Math.max(longestDelay, (long) delay);
                lastSlowAt = row.end();
            }
        }
        Timesheet.Row sum = Timesheet.Row.sum(rows);
        double own = sum.gap() / sum.span();
        double peers = Math.max(0, own - delayIn(sum) / sum.span());
        figures = new Cusum.Reading(-Math.log1p(-share), share, own, peers);
    }

    public boolean isLateHost() {
        return addedLateness > 0;
    }

    public double addedLateness() {
        return addedLateness;
    }

    /** Whether the other ranks of its node were waiting too. */
    public boolean isAlone() {
        return isAlone;
    }

    public long since() {
        return since;
    }

    public long lastSlowAt() {
        return lastSlowAt;
    }

    /** The longest time so far from one of its delays to the next. */
    public long interval() {
        return interval;
    }

    public long longestDelay() {
        return longestDelay;
    }

    public Cusum.Reading figures() {
        return figures;
    }
}
