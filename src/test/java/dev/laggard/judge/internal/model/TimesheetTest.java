package dev.laggard.judge.internal.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TimesheetTest {
    private final Timesheet timesheet = new Timesheet();

    private static Timesheet.Row row(int end) {
        return new Timesheet.Row(end, 100 + end, 50 + end, -end, 2 * end, 3 * end);
    }

    @Test
    void itKeepsTheLatestRowsAndShrinksWhenItsJobGrows() {
        for (int end = 1; end <= 10; end++) {
            timesheet.add(row(end), 8);
        }
        assertThat(timesheet.rows(0, 4)).containsExactly(row(3), row(4));

        timesheet.add(row(11), 2);

        assertThat(timesheet.rows(0, Long.MAX_VALUE)).containsExactly(row(10), row(11));
    }
}
