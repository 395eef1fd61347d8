package dev.laggard.decode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laggard.internal.Times;
import dev.laggard.telemetry.Heartbeat;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads CoMMA's {@code Event} in protobuf's JSON form. Events of other types are ignored.
 *
 * <p>It does not use {@code JsonFormat}, which refuses hexadecimal hashes, takes three times as long, and spends seconds on
 * the number {@code 1e10000000}. docs/performance.md has the figures.
 */
final class EventFormat implements LineFormat {
    private static final String CREATED = "eventCreationTs";

    @Override
    public boolean matches(JsonLine line) {
        return line.json().has("telemetryType")
                || line.json().has("telemetry_type")
                || line.json().path("heartbeat").isObject();
    }

    @Override
    public Outcome read(JsonLine line, LineOutput out) {
        out.aboutProcess(Identity.ofRecord(line.json()));
        return out.use(readEvent(line.json(), HeartbeatProto.NO_TIME));
    }

    static @Nullable Heartbeat readEvent(JsonNode event, long lineTime) {
        JsonNode heartbeat = JsonValues.asObject(event.path("heartbeat"), "heartbeat", Limits.TOKENS);
        String type = JsonValues.asText(JsonValues.either(event, "telemetryType", "telemetry_type"), "telemetryType");
        if (JsonValues.isAbsent(heartbeat) && !type.equals("heartbeat")) {
            return null;
        }
        List<Heartbeat.Active> active = new ArrayList<>();
        for (JsonNode comm : communicators(heartbeat, "activeComm", "active_comm")) {
            active.add(readActive(comm));
        }
        List<Heartbeat.Closed> closed = new ArrayList<>();
        for (JsonNode comm : communicators(heartbeat, "closedComm", "closed_comm")) {
            closed.add(new Heartbeat.Closed(hash(comm), rank(comm)));
        }
        long ts = lineTime != HeartbeatProto.NO_TIME
                ? lineTime
                : readTime(JsonValues.either(event, CREATED, "event_creation_ts"));
        return new Heartbeat(ts, active, closed, true);
    }

    private static JsonNode communicators(JsonNode heartbeat, String camelCase, String snakeCase) {
        return JsonValues.asArray(JsonValues.either(heartbeat, camelCase, snakeCase), camelCase, Limits.COMMUNICATORS);
    }

    private static Heartbeat.Active readActive(JsonNode comm) {
        return new Heartbeat.Active(
                hash(comm),
                rank(comm),
                byName(comm, "collSeq", "coll_seq", Range.COUNT),
                JsonValues.number(JsonValues.either(comm, "collNetBytes", "coll_net_bytes"), "total", Range.TOTAL, 0),
                byPeer(comm, "issuedP2pSendBytes", "issued_p2p_send_bytes"),
                byPeer(comm, "issuedP2pRecvBytes", "issued_p2p_recv_bytes"),
                byName(comm, "collLastOpSize", "coll_last_op_size", Range.TOTAL));
    }

    private static Map<String, Long> byName(JsonNode comm, String camelCase, String snakeCase, Range range) {
        JsonNode values =
                JsonValues.asObject(JsonValues.either(comm, camelCase, snakeCase), camelCase, Limits.OPERATION_NAMES);
        Map<String, Long> checked = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> value : values.properties()) {
            checked.put(Names.operation(value.getKey()), JsonValues.asNumber(value.getValue(), camelCase, range));
        }
        return checked;
    }

    private static long hash(JsonNode comm) {
        return JsonValues.hash(JsonValues.either(comm, "commHash", "comm_hash"), "commHash");
    }

    private static int rank(JsonNode comm) {
        return (int) JsonValues.number(comm, "rank", Range.RANK, Heartbeat.NO_RANK);
    }

    private static Map<Integer, Long> byPeer(JsonNode comm, String camelCase, String snakeCase) {
        JsonNode totals = JsonValues.asObject(
                JsonValues.either(comm, camelCase, snakeCase), camelCase, Limits.PEERS_OF_COMMUNICATOR);
        Map<Integer, Long> bytes = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> total : totals.properties()) {
            bytes.put(
                    (int) JsonValues.parseNumber(total.getKey(), "a peer", Range.RANK),
                    JsonValues.asNumber(total.getValue(), camelCase, Range.TOTAL));
        }
        return bytes;
    }

    private static long readTime(JsonNode time) {
        if (JsonValues.isAbsent(time)) {
            throw Rejection.missing(CREATED);
        }
        try {
            Instant instant = time.isObject()
                    ? Instant.ofEpochSecond(
                            JsonValues.number(time, "seconds", Range.COUNT),
                            JsonValues.number(time, "nanos", Range.COUNT, 0))
                    : Times.parse(JsonValues.asText(time, CREATED));
            long micros = Math.multiplyExact(instant.getEpochSecond(), 1_000_000L) + instant.getNano() / 1_000;
            return Range.TIME.check(CREATED, micros);
        } catch (DateTimeException | ArithmeticException e) {
            throw Rejection.of(CREATED, time.toString(), "a time such as 2026-12-23T04:28:13.309235Z");
        }
    }
}
