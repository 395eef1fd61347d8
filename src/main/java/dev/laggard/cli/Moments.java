package dev.laggard.cli;

import dev.laggard.internal.Times;
import dev.laggard.settings.Durations;
import dev.laggard.settings.UserException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;

/** A flag's value that is a date, a time, or how long ago. */
final class Moments {
    private Moments() {}

    static Instant parse(String flag, String text) {
        try {
            if (text.matches("\\d{4}-\\d\\d-\\d\\d")) {
                return LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant();
            }
            return text.matches("\\d{4}-.*") ? Times.parse(text) : Instant.now().minus(Durations.parse(text));
        } catch (IllegalArgumentException | DateTimeParseException e) {
            throw new UserException(
                    flag + ": '" + text + "' will not do; expected 7d, 12h, 2026-03-01 or 2026-03-01T08:00:00Z", e);
        }
    }
}
