package dev.laggard.decode;

import static dev.laggard.decode.LineDecoderTest.decode;
import static dev.laggard.decode.LineDecoderTest.used;
import static dev.laggard.decode.Samples.JSON_HEARTBEAT;
import static dev.laggard.decode.Samples.json;
import static dev.laggard.decode.Samples.proto;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import dev.laggard.decode.internal.CommaProtos.Event;
import dev.laggard.telemetry.Heartbeat;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeartbeatTest {
    private static final Heartbeat EXPECTED = new Heartbeat(
            Samples.T0 + 1_000_000,
            List.of(new Heartbeat.Active(
                    Samples.COMM,
                    3,
                    Map.of("all_reduce", 12L),
                    900,
                    Map.of(4, 2_000L),
                    Map.of(2, 65_536L),
                    Map.of("all_reduce", 1_024L))),
            List.of(new Heartbeat.Closed(0xab, 0)),
            true);

    private static String line(ByteString event) {
        return json("{'cat':'HEARTBEAT','event':'" + Base64.getEncoder().encodeToString(event.toByteArray()) + "'}");
    }

    private static String timedLine(ByteString heartbeat) {
        return Samples.with(line(proto(1, "heartbeat", 5, heartbeat)), "'ts':5");
    }

    private static String cause(String line) {
        return decode(line).batch().rejection();
    }

    @Test
    void protobufAndJsonSayTheSame() {
        assertThat(used(line(Samples.event())).signals()).containsExactly(EXPECTED);
        assertThat(used(JSON_HEARTBEAT).signals()).containsExactly(EXPECTED);
    }

    @Test
    void snakeCaseAndPlainNumbersSayTheSame() {
        String snake =
                JSON_HEARTBEAT.replaceAll("([a-z])([A-Z])(?=[a-z2])", "$1_$2").toLowerCase(Locale.ROOT);

        assertThat(snake).contains("issued_p2p_send_bytes", "event_creation_ts");
        assertThat(used(snake).signals()).containsExactly(EXPECTED);
        assertThat(used(JSON_HEARTBEAT.replaceAll(":\"(\\d+)\"", ":$1")).signals())
                .containsExactly(EXPECTED);
    }

    @Test
    void aTimeMayHaveAnOffsetOrBeSecondsAndNanos() {
        String time = "\"2027-01-15T08:00:01Z\"";

        assertThat(used(JSON_HEARTBEAT.replace(time, "\"2027-01-15T09:00:01+01:00\""))
                        .signals())
                .containsExactly(EXPECTED);
        assertThat(used(JSON_HEARTBEAT.replace(time, json("{'seconds':7,'nanos':9000}")))
                        .arrival())
                .isEqualTo(7_000_009);
    }

    @Test
    void theLinesTimeComesBeforeTheEvents() {
        assertThat(used(Samples.with(line(Samples.event()), "'ts':5")).arrival())
                .isEqualTo(5);
    }

    @Test
    void aCommunicatorThatHasIssuedNothingMayLackItsRank() {
        Heartbeat expected =
                new Heartbeat(5, List.of(Heartbeat.Active.of(9, Heartbeat.NO_RANK, Map.of())), List.of(), true);

        assertThat(used(timedLine(proto(1, proto(1, 9L)))).signals()).containsExactly(expected);
    }

    @Test
    void anEventOfAnotherTypeIsIgnored() {
        assertThat(decode(line(proto(1, "collective_record"))).outcome()).isEqualTo(Outcome.IGNORED);
    }

    @Test
    void anEventCutInsideItsHeartbeatIsRejectedRatherThanReadAsFewerCommunicators() {
        ByteString active = proto(1, proto(1, 9L, 2, 1L));
        ByteString event = proto(5, active.concat(active));

        for (int length = 1; length < event.size(); length++) {
            assertThat(cause(Samples.with(line(event.substring(0, length)), "'ts':5")))
                    .contains("cut short");
        }
    }

    @Test
    void refusesWhatWouldBreakTheJudge() {
        assertThat(cause(timedLine(proto(1, proto(1, 9L, 2, 0xffffffffL))))).contains("rank is 4294967295");
        assertThat(cause(timedLine(proto(1, proto(1, 9L, 3, proto(1, "reduce", 2, -1L))))))
                .contains("coll_seq");
        assertThat(cause(timedLine(proto(2, proto(2, 1L))))).isEqualTo("comm_hash is missing");
        assertThat(cause(line(proto(1, "heartbeat", 3, proto(1, Long.MAX_VALUE)))))
                .contains("event_creation_ts");
        assertThat(cause(line(proto(1, "heartbeat")))).isEqualTo("ts is missing");
        assertThat(cause(json("{'cat':'HEARTBEAT','ts':5,'event':'*'}"))).contains("expected base64");
        assertThat(cause(JSON_HEARTBEAT.replace("2027-01-15T08:00:01Z", "noon")))
                .contains("expected a time");
    }

    @Test
    void limitsTheCommunicators() {
        ByteString most = ByteString.copyFrom(Collections.nCopies(Limits.COMMUNICATORS, proto(1, proto(1, 9L))));

        assertThat(cause(timedLine(most))).isEmpty();
        assertThat(cause(timedLine(most.concat(proto(1, proto(1, 9L)))))).isEqualTo("more than 4096 communicators");
    }

    @Test
    void aHeartbeatGivenInPiecesIsLimitedAsAWhole() {
        ByteString piece = proto(5, proto(2, proto(1, 9L)));
        ByteString event = ByteString.copyFrom(Collections.nCopies(Limits.COMMUNICATORS + 1, piece));

        assertThat(cause(Samples.with(line(event), "'ts':5"))).isEqualTo("more than 4096 communicators");
    }

    /** The fields are coll_seq, issued_p2p_send_bytes and coll_last_algo. */
    @ParameterizedTest
    @CsvSource({"3, 64, operation names", "5, 16384, peers", "8, 64, operation names"})
    void limitsEachMapOfEachCommunicator(int field, int limit, String what) {
        ByteString full = proto(1, 9L);
        for (long key = 0; key < limit; key++) {
            full = full.concat(proto(field, field == 5 ? proto(1, key) : proto(1, "op" + key)));
        }

        assertThat(cause(timedLine(proto(1, full).concat(proto(1, full))))).isEmpty();
        assertThat(cause(timedLine(proto(1, full.concat(proto(field, proto()))))))
                .isEqualTo("more than " + limit + " " + what + " in one communicator");
    }

    @Test
    void fieldsOfALaterCommaAreSkipped() {
        assertThat(used(line(Samples.event().concat(proto(99, "later", 100, 1L))))
                        .signals())
                .containsExactly(EXPECTED);
    }

    /** Protobuf's own JSON parser would write out all the digits of this number. */
    @Test
    void aNumberWithAHugeExponentIsRefused() {
        assertThat(cause(JSON_HEARTBEAT.replace("\"12\"", "\"1e999999999\""))).contains("collSeq is \"1e999999999\"");
    }

    @Test
    void theJsonReaderAgreesWithProtobufsOwnPrinter() throws InvalidProtocolBufferException {
        Event event = Event.parseFrom(Samples.event());
        JsonFormat.Printer printer = JsonFormat.printer().omittingInsignificantWhitespace();

        assertThat(used(printer.print(event)).signals()).containsExactly(EXPECTED);
        assertThat(used(printer.preservingProtoFieldNames().print(event)).signals())
                .containsExactly(EXPECTED);
    }
}
