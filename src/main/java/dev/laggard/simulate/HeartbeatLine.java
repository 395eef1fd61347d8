package dev.laggard.simulate;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.CodedOutputStream;
import dev.laggard.telemetry.Heartbeat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Map;

/** A heartbeat as CoMMA's {@code Event}, in protobuf's binary or JSON form. */
final class HeartbeatLine {
    private HeartbeatLine() {}

    static Line json(Heartbeat heartbeat) {
        String time = Instant.EPOCH.plus(heartbeat.ts(), ChronoUnit.MICROS).toString();
        ObjectNode event = JsonNodeFactory.instance.objectNode();
        ObjectNode body = event.put("telemetryType", "heartbeat")
                .put("eventCreationTs", time)
                .putObject("heartbeat");
        for (Heartbeat.Active active : heartbeat.active()) {
            ObjectNode comm = addComm(body, "activeComm", active.comm(), active.rank());
            ObjectNode counters = comm.putObject("collSeq");
            active.enqueued().forEach((name, seq) -> counters.put(name, seq.toString()));
            if (active.netBytes() > 0) {
                comm.putObject("collNetBytes").put("total", Long.toString(active.netBytes()));
            }
        }
        for (Heartbeat.Closed closed : heartbeat.closed()) {
            addComm(body, "closedComm", closed.comm(), closed.rank()).put("closeTime", time);
        }
        return new Line(heartbeat, event.toString());
    }

    private static ObjectNode addComm(ObjectNode body, String list, long comm, int rank) {
        return body.withArrayProperty(list)
                .addObject()
                .put("commHash", Long.toUnsignedString(comm))
                .put("rank", rank);
    }

    static Line protobuf(Heartbeat heartbeat) {
        byte[] time = message(out -> {
            out.writeInt64(1, heartbeat.ts() / 1_000_000);
            out.writeInt32(2, (int) (heartbeat.ts() % 1_000_000) * 1_000);
        });
        byte[] event = message(out -> {
            out.writeString(1, "heartbeat");
            out.writeByteArray(3, time);
            out.writeByteArray(5, body(heartbeat, time));
        });
        String encoded = Base64.getEncoder().encodeToString(event);
        return new Line(
                heartbeat, "{\"cat\":\"HEARTBEAT\",\"ts\":" + heartbeat.ts() + ",\"event\":\"" + encoded + "\"}");
    }

    private static byte[] body(Heartbeat heartbeat, byte[] time) {
        return message(body -> {
            for (Heartbeat.Active active : heartbeat.active()) {
                body.writeByteArray(1, active(active));
            }
            for (Heartbeat.Closed closed : heartbeat.closed()) {
                body.writeByteArray(2, message(out -> {
                    out.writeUInt64(1, closed.comm());
                    out.writeUInt32(2, closed.rank());
                    out.writeByteArray(3, time);
                }));
            }
        });
    }

    private static byte[] active(Heartbeat.Active active) {
        return message(out -> {
            out.writeUInt64(1, active.comm());
            out.writeUInt32(2, active.rank());
            for (Map.Entry<String, Long> counter : active.enqueued().entrySet()) {
                out.writeByteArray(3, mapEntry(counter.getKey(), counter.getValue()));
            }
            if (active.netBytes() > 0) {
                out.writeByteArray(4, mapEntry("total", active.netBytes()));
            }
        });
    }

    private static byte[] mapEntry(String key, long value) {
        return message(entry -> {
            entry.writeString(1, key);
            entry.writeUInt64(2, value);
        });
    }

    private static byte[] message(Fields fields) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes, 64);
        try {
            fields.writeTo(out);
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private interface Fields {
        void writeTo(CodedOutputStream out) throws IOException;
    }
}
