package dev.laggard.decode;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;

/**
 * A parsed line whose format is not known yet.
 *
 * @param category its {@code cat} in upper case, or empty
 */
record JsonLine(JsonNode json, String category) {
    static JsonLine of(JsonNode json) {
        return new JsonLine(json, JsonValues.text(json, "cat").toUpperCase(Locale.ROOT));
    }
}
