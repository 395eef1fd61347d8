package dev.laggard.benchmarks.accuracy;

import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** Prints tables. One with no rows is left out. */
final class Markdown {
    private final PrintWriter out;
    private String title = "";
    private List<String> pendingColumns = List.of();

    Markdown(PrintWriter out) {
        this.out = out;
    }

    void head(String newTitle, String... columns) {
        title = newTitle;
        pendingColumns = List.of(columns);
    }

    void row(String... cells) {
        if (!pendingColumns.isEmpty()) {
            out.printf("%n### %s%n%n", title);
            print(pendingColumns);
            out.println("|" + "---|".repeat(pendingColumns.size()));
            pendingColumns = List.of();
        }
        print(List.of(cells));
    }

    private void print(List<String> cells) {
        out.println("| " + String.join(" | ", cells) + " |");
    }

    static String format(String pattern, double value) {
        return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, pattern, value);
    }
}
