package dev.laggard.decode;

import com.google.protobuf.DiscardUnknownFieldsParser;
import com.google.protobuf.Parser;
import com.google.protobuf.Timestamp;
import dev.laggard.decode.internal.CommaProtos;
import dev.laggard.decode.internal.CommaProtos.ActiveCommunicator;
import dev.laggard.decode.internal.CommaProtos.ClosedCommunicator;
import dev.laggard.decode.internal.CommaProtos.Event;
import dev.laggard.settings.Durations;
import dev.laggard.telemetry.Heartbeat;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads CoMMA's {@code Event} in protobuf, and checks its values. */
final class HeartbeatProto {
    static final long NO_TIME = -1;

    private static final Parser<Event> PARSER = DiscardUnknownFieldsParser.wrap(Event.parser());

    private HeartbeatProto() {}

    /**
     * Returns null for an event of another type.
     *
     * @param lineTime when the line was written, or {@link #NO_TIME} to take the event's own time
     */
    static @Nullable Heartbeat read(byte[] bytes, long lineTime) {
        Event event = parse(bytes);
        long created = event.hasEventCreationTs() ? micros(event.getEventCreationTs()) : NO_TIME;
        if (!event.hasHeartbeat() && event.getTelemetryType().isEmpty()) {
            throw new Rejection("event has neither a telemetry_type nor a heartbeat");
        }
        if (!event.hasHeartbeat() && !event.getTelemetryType().equals("heartbeat")) {
            return null;
        }
        if (lineTime == NO_TIME && created == NO_TIME) {
            throw Rejection.missing("ts");
        }
        CommaProtos.Heartbeat heartbeat = event.getHeartbeat();
        return new Heartbeat(
                lineTime == NO_TIME ? created : lineTime,
                heartbeat.getActiveCommList().stream()
                        .map(HeartbeatProto::active)
                        .toList(),
                heartbeat.getClosedCommList().stream()
                        .map(HeartbeatProto::closed)
                        .toList(),
                true);
    }

    private static Event parse(byte[] bytes) {
        try {
            EventLimits.check(bytes);
            return PARSER.parseFrom(bytes);
        } catch (IOException e) {
            throw new Rejection("event is not CoMMA's Event in protobuf: it is cut short or holds something else");
        }
    }

    private static long micros(Timestamp time) {
        // Checked first, so that the sum below cannot overflow.
        if (time.getSeconds() < 0 || time.getSeconds() > Long.MAX_VALUE / (2 * Durations.SECOND)) {
            throw Range.TIME.refuse("event_creation_ts", time.getSeconds() + " s");
        }
        return Range.TIME.check("event_creation_ts", time.getSeconds() * Durations.SECOND + time.getNanos() / 1_000);
    }

    private static Heartbeat.Active active(ActiveCommunicator comm) {
        return new Heartbeat.Active(
                hash(comm.hasCommHash(), comm.getCommHash()),
                comm.hasRank() ? rank("rank", comm.getRank()) : Heartbeat.NO_RANK,
                byName("coll_seq", comm.getCollSeqMap(), Range.COUNT),
                byName("coll_net_bytes", comm.getCollNetBytesMap(), Range.TOTAL).getOrDefault("total", 0L),
                byPeer("issued_p2p_send_bytes", comm.getIssuedP2PSendBytesMap()),
                byPeer("issued_p2p_recv_bytes", comm.getIssuedP2PRecvBytesMap()),
                byName("coll_last_op_size", comm.getCollLastOpSizeMap(), Range.TOTAL));
    }

    private static Heartbeat.Closed closed(ClosedCommunicator comm) {
        return new Heartbeat.Closed(
                hash(comm.hasCommHash(), comm.getCommHash()),
                comm.hasRank() ? rank("rank", comm.getRank()) : Heartbeat.NO_RANK);
    }

    private static Map<String, Long> byName(String field, Map<String, Long> values, Range range) {
        Map<String, Long> checked = new LinkedHashMap<>();
        values.forEach((name, value) -> checked.put(Names.operation(name), range.check(field, value)));
        return checked;
    }

    private static Map<Integer, Long> byPeer(String field, Map<Integer, Long> bytes) {
        Map<Integer, Long> checked = new LinkedHashMap<>();
        bytes.forEach((peer, total) -> checked.put(rank("a peer", peer), Range.TOTAL.check(field, total)));
        return checked;
    }

    private static int rank(String field, int unsigned) {
        return (int) Range.RANK.check(field, Integer.toUnsignedLong(unsigned));
    }

    private static long hash(boolean isPresent, long hash) {
        if (!isPresent) {
            throw Rejection.missing("comm_hash");
        }
        return hash;
    }
}
