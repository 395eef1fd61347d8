package dev.laggard.decode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laggard.telemetry.Heartbeat;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Reads the tap's HEARTBEAT line, which holds CoMMA's {@code Event} in base64 or as an object. */
final class HeartbeatFormat implements LineFormat {
    @Override
    public boolean matches(JsonLine line) {
        return line.category().equals("HEARTBEAT");
    }

    @Override
    public Outcome read(JsonLine line, LineOutput out) {
        out.aboutProcess(Identity.ofRecord(line.json()));
        return out.use(heartbeat(line.json()));
    }

    private static @Nullable Heartbeat heartbeat(JsonNode line) {
        long ts = JsonValues.number(line, "ts", Range.TIME, HeartbeatProto.NO_TIME);
        JsonNode event = line.path("event");
        if (event.isObject()) {
            return EventFormat.readEvent(event, ts);
        }
        if (JsonValues.isAbsent(event)) {
            throw Rejection.missing("event");
        }
        return HeartbeatProto.read(fromBase64(JsonValues.asText(event, "event")), ts);
    }

    private static byte[] fromBase64(String text) {
        try {
            return Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/'));
        } catch (IllegalArgumentException e) {
            throw Rejection.of("event", text, "base64");
        }
    }
}
