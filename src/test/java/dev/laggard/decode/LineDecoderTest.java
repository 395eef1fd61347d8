package dev.laggard.decode;

import static dev.laggard.decode.Samples.COLL;
import static dev.laggard.decode.Samples.COMM;
import static dev.laggard.decode.Samples.DETAILED;
import static dev.laggard.decode.Samples.SEND;
import static dev.laggard.decode.Samples.T0;
import static dev.laggard.decode.Samples.json;
import static dev.laggard.decode.Samples.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.laggard.benchmarks.fuzz.Checks;
import dev.laggard.benchmarks.fuzz.Checks.Decoded;
import dev.laggard.telemetry.Announcement;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Fact;
import dev.laggard.telemetry.Hardware;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.OperationName;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Pause;
import dev.laggard.telemetry.Pulse;
import dev.laggard.telemetry.Source;
import dev.laggard.telemetry.Timing;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LineDecoderTest {
    private static final LineDecoder DECODER = new LineDecoder();

    static Decoded decode(String line) {
        byte[] bytes = Samples.bytes(line);
        return Checks.decode(DECODER, bytes, 0, bytes.length);
    }

    static Batch used(String line) {
        Decoded decoded = decode(line);
        assertThat(decoded.outcome()).as(decoded.batch().rejection()).isEqualTo(Outcome.USED);
        return decoded.batch();
    }

    @Test
    void aTimedCollectiveStartsWithItsChildAndIsWrittenTwoSecondsAfterItsEnd() {
        Operations expected = new Operations();
        expected.add(COMM, 3, OperationName.ALL_REDUCE, 12, 4_194_304, Timing.CHILD, T0, T0 + 300, T0 + 1_000);

        assertThat(used(COLL).operations()).isEqualTo(expected);
        assertThat(used(COLL).arrival()).isEqualTo(T0 + 2_001_000);
    }

    @Test
    void aReclaimedRecordIsWrittenWhenItTimesOut() {
        long ts = T0 + 2_000;
        Operations expected = new Operations();
        expected.add(0xab, 0, OperationName.REDUCE_SCATTER, 7, 1_024, Timing.RECLAIMED, ts, ts, ts + 10_000_500);

        assertThat(used(Samples.RECLAIMED).operations()).isEqualTo(expected);
        assertThat(used(Samples.RECLAIMED).arrival()).isEqualTo(ts + 10_000_500);
    }

    @Test
    void aReceiveKeepsItsPeer() {
        Operations expected = new Operations();
        expected.add(COMM, 3, OperationName.RECV, 2, 65_536, Timing.CHILD, T0 + 3_000, T0 + 3_020, T0 + 3_100);

        assertThat(used(Samples.RECV).operations()).isEqualTo(expected);
    }

    @Test
    void theEarliestSendingProxyGivesTheStartAndReceivingOnesDoNot() {
        Operations operations = used(DETAILED).operations();

        assertThat(operations.timing(0)).isEqualTo(Timing.PROXY);
        assertThat(operations.start(0)).isEqualTo(T0 + 4_300);
        assertThat(used(SEND).operations().timing(0)).isEqualTo(Timing.CHILD);
    }

    @Test
    void aStartOutsideTheOperationIsMovedInside() {
        assertThat(used(COLL.replace("0000300", "0009000")).operations().start(0))
                .isEqualTo(T0 + 1_000);
        assertThat(used(COLL.replace("1800000000000300", "5")).operations().start(0))
                .isEqualTo(T0);
    }

    @Test
    void sendStepsBecomeOneLinkForEachPeer() {
        assertThat(used(DETAILED).signals())
                .containsExactly(
                        new Link(T0 + 5_000, 700, Link.Form.OPERATION, COMM, 3, 4, 2, 2_000, 80),
                        new Link(T0 + 5_000, 700, Link.Form.OPERATION, COMM, 3, 6, 1, 1_000, 20));
    }

    @Test
    void aFirstCollectiveGivesNoLinkButASendToRankZeroDoes() {
        assertThat(used(DETAILED.replace("\"seq_num\":5", "\"seq_num\":0")).signals())
                .isEmpty();
        assertThat(used(SEND.replace("\"peer\":4", "\"peer\":0")).signals()).hasSize(1);
    }

    @Test
    void aStepWhoseEndWrappedKeepsItsTrueWireTime() {
        // It waited 4.294900 s and was 100 us on the wire, so the sum passed 2^32 ns.
        String wrapped = SEND.replace("7010", "4301900").replace("7060", "7033");

        assertThat(((Link) used(wrapped).signals().get(0)).wireMicros()).isEqualTo(100);
    }

    @Test
    void aStepThatEndsJustBeforeItBeginsIsNotSecondsOnTheWire() {
        assertThat(used(SEND.replace("7060", "7009")).signals()).isEmpty();
    }

    @Test
    void aLinkLineIsTimedByTheEndOfItsPeriod() {
        assertThat(used(Samples.LINK).signals())
                .containsExactly(
                        new Link(T0 + 10_000_000, 10_000_000, Link.Form.WINDOW, COMM, 3, 4, 40, 40_000, 1_200, 300));
        assertThat(used(Samples.LINK).arrival()).isEqualTo(T0 + 10_000_000);
    }

    @Test
    void linesAboutTheNodeBelongToNoProcess() {
        Map<String, Long> readings = Map.of("GPU_TEMP", 91L, "CLOCKS_EVENT_REASONS", 64L);
        List<Batch> batches = Stream.of(Samples.NODE, Samples.PAUSE, Samples.HARDWARE)
                .map(LineDecoderTest::used)
                .toList();

        assertThat(batches).extracting(Batch::source).containsOnly(Source.of("w", "n1", Source.NO_PID));
        assertThat(batches)
                .flatExtracting(Batch::signals)
                .containsExactly(
                        new Pulse(T0 + 5_000_000, true, List.of(77L, 78L)),
                        new Pause(T0 + 6_000_000, 300_000_000),
                        new Hardware(T0 + 7_000_000, List.of(new Hardware.Gpu(2, "GPU-1f", readings))));
    }

    @Test
    void seeingNoProcessDiffersFromNotSeeingProcesses() {
        assertThat(used(json("{'cat':'NODE','ts':5,'pids':[]}")).signals())
                .containsExactly(new Pulse(5, true, List.of()));
        assertThat(used(json("{'cat':'NODE','ts':5}")).signals()).containsExactly(new Pulse(5, false, List.of()));
    }

    @Test
    void aSourceLineGivesIdentityPositionAndAnAnnouncement() {
        Batch batch = used(Samples.SOURCE);

        assertThat(batch.source())
                .isEqualTo(new Source(
                        "w",
                        "18446744073709551615",
                        "n1",
                        "pod-a",
                        77,
                        Map.of(Fact.GLOBAL_RANK, "3", Fact.PLATFORM, "slurm"),
                        Map.of("team", "speech")));
        assertThat(batch.position()).isEqualTo(new Batch.Position("f1", 500, 0));
        assertThat(batch.signals()).containsExactly(new Announcement(T0));
        assertThat(used(json("{'cat':'SOURCE','host':'n1','pid':77}")).signals())
                .isEmpty();
    }

    @Test
    void anInstanceIdGivenAsANumberKeepsAllItsDigits() {
        assertThat(used(with(COLL, "'instance_id':18446744073709551615"))
                        .source()
                        .instance())
                .isEqualTo("18446744073709551615");
    }

    @Test
    void filesThatShareADecoderKeepTheirOwnSources() {
        Origin first = new Origin(Source.of("w", "folder-a", 1));
        Origin second = new Origin(Source.of("w", "folder-b", 2));

        read(json("{'cat':'SOURCE','host':'n9'}"), first);

        assertThat(read(COLL, second)).isSameAs(second.source()).isEqualTo(Source.of("w", "folder-b", 2));
        assertThat(read(COLL, first)).isEqualTo(new Source("w", "n9", "n9", "", 1, Map.of(), Map.of()));
    }

    @Test
    void aLaunchersLabelTellsProcessesApartWhenNothingElseDoes() {
        Origin merged = new Origin(Source.of("w", "n1", Source.NO_PID));

        assertThat(read(" 3: " + COLL, merged).scope()).isEqualTo("task-3");
        assertThat(read("[pod/a/main] " + COLL, merged).scope()).isEqualTo("pod/a/main");
        assertThat(read(COLL, merged).scope()).isEmpty();
    }

    private static Source read(String line, Origin origin) {
        byte[] bytes = Samples.bytes(line);
        assertThat(DECODER.decode(bytes, 0, bytes.length, origin)).isEqualTo(Outcome.USED);
        return DECODER.source();
    }

    static Stream<String> variations() {
        String quoted = new TextNode(DETAILED + "\n").toString();
        String hash = "\"0xfedcba9876543210\"";
        return Stream.of(
                DETAILED.replaceAll(":(\\d+)", ":\"$1\""),
                DETAILED.replaceAll(":(\\d+)", ":$1.0"),
                DETAILED.replace("1800000000004000", "1.800000000004E15"),
                DETAILED.replace("1800000000004000", "1800000000004000.75"),
                DETAILED.replace(":true", ":\"true\""),
                DETAILED.replace(hash, "\"0XFEDCBA9876543210\""),
                DETAILED.replace(hash, "\"fedcba9876543210\""),
                DETAILED.replace(hash, "\"18364758544493064720\""),
                DETAILED.replace(hash, "18364758544493064720"),
                DETAILED.replace(hash, "-81985529216486896"),
                DETAILED.replace("all_gather", "ncclAllGather"),
                DETAILED.replace("COLL", "coll"),
                DETAILED.replace(",", ", ").replace("\":", "\": "),
                DETAILED.replace(",", ",\n  "),
                with(DETAILED, "'new':{'deep':[1,null,'é']},'reclaimed':null"),
                DETAILED + "\r",
                DETAILED + " \r\n",
                "\ufeff" + DETAILED,
                "\0\0\0" + DETAILED,
                "  12: " + DETAILED,
                "[rank3]:" + DETAILED,
                "2027-01-15T08:00:01.123456789Z " + DETAILED,
                "[pod/trainer-0/main] 2027-01-15T08:00:01Z " + DETAILED,
                "2027-01-15T08:00:01.123456789+01:00 stdout F " + DETAILED,
                json("{'stream':'stdout','time':'2027-01-15T08:00:01Z','log':") + quoted + "}",
                json("{'message':") + quoted + "}",
                json("{'textPayload':") + quoted + "}",
                json("{'jsonPayload':{'log':") + quoted + "}}",
                json("{'jsonPayload':") + DETAILED + "}");
    }

    @ParameterizedTest
    @MethodSource
    void variations(String line) {
        assertThat(used(line)).isEqualTo(used(DETAILED));
    }

    static Stream<String> ignored() {
        return Stream.of(
                Samples.GROUP,
                Samples.PROXY,
                Samples.TICK,
                json("{'cat':'KERNEL','ts':'whatever'}"),
                json("{'name':'collective_counts','entries':[]}"),
                json("{'name':'process_name','ph':'M'}"),
                json("{'telemetryType':'collective_record'}"));
    }

    @ParameterizedTest
    @MethodSource
    void ignored(String line) {
        assertThat(decode(line).outcome()).isEqualTo(Outcome.IGNORED);
        assertThat(decode(line).batch().arrival()).isEqualTo(LineDecoder.NO_TIME);
    }

    @Test
    void whiteSpaceIsNoRecord() {
        assertThat(Stream.of("", " \t\r", "\ufeff").map(line -> decode(line).outcome()))
                .containsOnly(Outcome.BLANK);
    }

    static Stream<Arguments> rejected() {
        String labels = String.join(
                ",",
                Stream.iterate(0, i -> i <= Limits.LABELS, i -> i + 1)
                        .map(i -> "'k" + i + "':'v'")
                        .toList());
        return Stream.of(
                arguments("cut short", COLL.substring(0, 100)),
                arguments("cut short", COLL.substring(0, COLL.length() - 1)),
                arguments("one object a line", COLL + COLL),
                arguments("not valid JSON", COLL.replace("\"rank\":3", "\"rank\":03")),
                arguments("not a JSON object: NCCL INFO ?[31m", "NCCL INFO \u001b[31m"),
                arguments("no \"cat\"", "{}"),
                arguments("split this line", "2027-01-15T08:00:01Z stdout P " + COLL),
                arguments("seq_num is missing", COLL.replace("seq_num", "seq")),
                arguments("rank is -3; expected a rank", with(COLL, "'rank':-3")),
                arguments("rank is 16777217", COLL.replace("\"rank\":3", "\"rank\":16777217")),
                arguments("rank is 1.5", with(COLL, "'rank':1.5")),
                arguments("rank is \"three\"", with(COLL, "'rank':'three'")),
                arguments("rank is an array", with(COLL, "'rank':[3]")),
                arguments("dur is -1", with(COLL, "'dur':-1")),
                arguments("expected microseconds since 1970", with(COLL, "'ts':1800000000000000000")),
                arguments("ts is 1E+999999999", with(COLL, "'ts':1e999999999")),
                arguments("ts is 1E-999999999", with(COLL, "'ts':1e-999999999")),
                arguments("64-bit hash", with(COLL, "'comm_hash':'18446744073709551616'")),
                arguments("has lost digits", with(COLL, "'comm_hash':1.8364758544493064e19")),
                arguments("has lost digits", with(COLL, "'instance_id':6.7317102806627906e18")),
                arguments("expected send or recv", with(SEND, "'name':'all_reduce'")),
                arguments("true or false", with(COLL, "'reclaimed':'perhaps'")),
                arguments("control characters", with(COLL, "'host':'n1\\n'")),
                arguments("control characters", with(COLL, "'workload':'\\ud800'")),
                arguments("at most 256 characters", with(COLL, "'workload':'" + "w".repeat(257) + "'")),
                arguments("labels has more than 64", with(Samples.SOURCE, "'labels':{" + labels + "}")),
                arguments("world_size is -1", with(Samples.SOURCE, "'world_size':-1")),
                arguments("upgrade the detector", with(Samples.SOURCE, "'version':2")),
                arguments("nesting depth", with(COLL, "'x':" + "[".repeat(100_000))),
                arguments("Token count", with(COLL, "'x':[" + "0,".repeat(Limits.TOKENS) + "0]")),
                arguments("envelopes", "{\"log\":".repeat(5) + Samples.TICK + "}".repeat(5)),
                arguments("longer than 8 MiB", COLL + " ".repeat(Limits.LINE_BYTES)),
                arguments("read from Kafka", json("{'resourceMetrics':[]}")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void rejected(String cause, String line) {
        Decoded decoded = decode(line);

        assertThat(decoded.outcome()).isEqualTo(Outcome.REJECTED);
        assertThat(decoded.batch().rejection()).contains(cause);
    }

    @Test
    void findsTheEndOfALineAtAnyOffset() {
        for (int end = 0; end < 40; end++) {
            byte[] bytes = Samples.bytes("\n" + "x".repeat(end) + "\né\u000b\n");

            assertThat(LineDecoder.endOfLine(bytes, 1, bytes.length)).isEqualTo(end + 1);
            assertThat(LineDecoder.endOfLine(bytes, 1, 1 + end / 2)).isEqualTo(1 + end / 2);
        }
    }
}
