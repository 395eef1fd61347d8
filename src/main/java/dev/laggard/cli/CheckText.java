package dev.laggard.cli;

import java.util.List;

/** How {@code doctor} and {@code agent --check} print one result. */
final class CheckText {
    private CheckText() {}

    static List<String> lines(boolean passed, String subject, String detail, String remedy) {
        String finding = subject + ": " + detail;
        if (passed && remedy.isEmpty()) {
            return List.of("ok    " + finding);
        }
        return List.of((passed ? "WARN  " : "FAIL  ") + finding, "      " + remedy);
    }
}
