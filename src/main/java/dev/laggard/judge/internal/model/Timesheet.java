package dev.laggard.judge.internal.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** How one process spent its latest windows, so that any stretch of them can be compared with an earlier one. */
public final class Timesheet {
    private static final int SPAN = 0;
    private static final int GAP = 1;
    private static final int LAG = 2;
    private static final int UNEVEN = 3;
    private static final int LATE = 4;
    private static final int COLUMNS = 5;

    /**
     * One window, or the sum of several. Times are microseconds.
     *
     * @param gap its time with no call in flight
     * @param lag how much more that is than on the job's other nodes
     * @param uneven the most time that uneven all-to-all data could account for
     * @param late its {@link #meanLateness} times {@code span}, so that rows add up
     *
     */
    public record Row(long end, double span, double gap, double lag, double uneven, double late) {
        public static Row sum(List<Row> rows) {
            return rows.stream().reduce(new Row(0, 0, 0, 0, 0, 0), Row::plus);
        }

        private Row plus(Row later) {
            return new Row(
                    later.end,
                    span + later.span,
                    gap + later.gap,
                    lag + later.lag,
                    uneven + later.uneven,
                    late + later.late);
        }

        /** By how much it enqueued a collective after its peers, on average. */
        public double meanLateness() {
            return late / span;
        }

        /** @param usualLag as a part of the time */
        public double lagBeyond(double usualLag) {
            return lag - usualLag * span;
        }
    }

    // Oldest first. Plain arrays, since a large job has a timesheet for each of its ranks.
    private long[] ends = {};
    private float[] cells = {};

    public void add(Row row, int capacity) {
        int kept = Math.min(ends.length, capacity - 1);
        int dropped = ends.length - kept;
        ends = Arrays.copyOfRange(ends, dropped, dropped + kept + 1);
        cells = Arrays.copyOfRange(cells, dropped * COLUMNS, (dropped + kept + 1) * COLUMNS);
        ends[kept] = row.end();
        cells[kept * COLUMNS + SPAN] = (float) row.span();
        cells[kept * COLUMNS + GAP] = (float) row.gap();
        cells[kept * COLUMNS + LAG] = (float) row.lag();
        cells[kept * COLUMNS + UNEVEN] = (float) row.uneven();
        cells[kept * COLUMNS + LATE] = (float) row.late();
    }

    /** The windows that end after one time, and no later than another. */
    public List<Row> rows(long from, long until) {
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < ends.length; i++) {
            if (ends[i] > from && ends[i] <= until) {
                int at = i * COLUMNS;
                rows.add(new Row(
                        ends[i],
                        cells[at + SPAN],
                        cells[at + GAP],
                        cells[at + LAG],
                        cells[at + UNEVEN],
                        cells[at + LATE]));
            }
        }
        return rows;
    }
}
