package dev.laggard.decode;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A line that a log shipper has wrapped, and what the wrapping says of whose it is.
 *
 * @param content the line, as an object or as text; it may be wrapped again
 */
record Envelope(JsonNode content, Identity identity) {}
