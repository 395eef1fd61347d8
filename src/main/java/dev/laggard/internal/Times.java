package dev.laggard.internal;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads times as programs really write them. */
public final class Times {
    /** Python, SQL and spreadsheets put a space for the T; {@code strftime} leaves the colon out of an offset. */
    private static final Pattern LOOSE = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)[T ]([\\d:.]+) ?(?:Z|UTC|([+-]\\d\\d):?(\\d\\d)?)", Pattern.CASE_INSENSITIVE);

    private Times() {}

    /** @throws DateTimeParseException also if it has no zone, since a guess could be hours out */
    public static Instant parse(String text) {
        Matcher loose = LOOSE.matcher(text);
        // Only Instant reads a leap second, and only OffsetDateTime a time without seconds.
        if (!loose.matches() || text.contains(":60")) {
            return Instant.parse(text);
        }
        String offset =
                loose.group(3) == null ? "Z" : loose.group(3) + ":" + (loose.group(4) == null ? "00" : loose.group(4));
        return OffsetDateTime.parse(loose.group(1) + "T" + loose.group(2) + offset)
                .toInstant();
    }
}
