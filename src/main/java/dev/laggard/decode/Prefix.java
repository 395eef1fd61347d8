package dev.laggard.decode;

import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What launchers and container runtimes put before each line of a process's output.
 *
 * @param end where the line's JSON object begins
 * @param task the launcher's name for the process, or empty
 */
record Prefix(int end, String task) {
    private static final int MAX_BYTES = 512;

    /** kubectl's prefix or timestamp, CRI's stream and tag, srun's label, torchrun's tee, in any order. */
    private static final Pattern PART = Pattern.compile("\\G\\s*(?:"
            + "\\[(?<bracketed>[\\w./-]{1,200})]:?"
            + "|\\d{4}-\\d\\d-\\d\\dT[\\d:.]+(?:Z|[+-]\\d\\d:?\\d\\d)"
            + "|(?:stdout|stderr) (?<tag>[FP])"
            + "|(?<label>\\d{1,9}):"
            + ")\\s*");

    static Prefix of(byte[] bytes, int from, int to) {
        String head = new String(bytes, from, Math.min(to - from, MAX_BYTES), StandardCharsets.ISO_8859_1);
        Matcher part = PART.matcher(head);
        String task = "";
        int length = 0;
        while (part.find()) {
            if ("P".equals(part.group("tag"))) {
                throw new Rejection("the container runtime split this line; read it with kubectl logs, which joins it");
            }
            String name = part.group("label") != null ? "task-" + part.group("label") : part.group("bracketed");
            if (name != null) {
                task = task.isEmpty() ? name : task + "/" + name;
            }
            length = part.end();
        }
        if (from + length < to && bytes[from + length] != '{') {
            String text = new String(bytes, from, Math.min(to - from, MAX_BYTES), StandardCharsets.UTF_8);
            throw new Rejection("not a JSON object: " + Rejection.excerpt(text));
        }
        return new Prefix(from + length, Names.name("the line's prefix", task));
    }

    /**
     * Skips white space, the zeros that a file shows where its disk space was freed, and a UTF-8 byte order mark, which
     * starts any line where files were joined or shipped.
     */
    static int skipBlanks(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to) {
            byte b = bytes[at];
            if (b == ' ' || b == '\t' || b == '\r' || b == '\n' || b == 0) {
                at++;
            } else if (to - at >= 3
                    && b == (byte) 0xef
                    && bytes[at + 1] == (byte) 0xbb
                    && bytes[at + 2] == (byte) 0xbf) {
                at += 3;
            } else {
                break;
            }
        }
        return at;
    }
}
