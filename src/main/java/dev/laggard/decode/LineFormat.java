package dev.laggard.decode;

/**
 * One kind of JSON line. To add a kind, implement this, add it to {@link LineFormats#IN_ORDER}, and add a row to {@code
 * LineFormatsTest}. A format has no state, and refuses a line by throwing a {@link Rejection}.
 */
interface LineFormat {
    /** Whether the line is meant as this format, sound or not. Look at as little as tells it from the others. */
    boolean matches(JsonLine line);

    /** Says whose the line is before it reads the rest, so that a rejection is counted against the right node. */
    Outcome read(JsonLine line, LineOutput out);
}
