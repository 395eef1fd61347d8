package dev.laggard.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import dev.laggard.decode.Message;
import dev.laggard.decode.MessageDecoder;
import dev.laggard.decode.internal.CommaProtos.Event;
import io.opentelemetry.proto.metrics.v1.MetricsData;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * The decoder against protobuf's {@code JsonFormat}, on messages in protobuf's JSON form. The second figure is a lower
 * bound for a decoder built on {@code JsonFormat}: it leaves out the checks, the other spellings and the batch.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class ProtoJsonBenchmark {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final JsonFormat.Parser JSON_FORMAT = JsonFormat.parser().ignoringUnknownFields();

    /** One process with four communicators; about 4 MiB of peers or of data points; and a count that is refused. */
    @Param({"heartbeat", "otlp", "large-heartbeat", "large-otlp", "huge-number"})
    public String input;

    private final MessageDecoder decoder = new MessageDecoder();
    private Message message;

    @Setup
    public void generate() {
        String json = switch (input) {
            case "heartbeat" -> heartbeat(4, 2);
            case "large-heartbeat" -> heartbeat(22, 16_000);
            case "huge-number" -> heartbeat(1, 0).replace("'57'", "'1e10000000'");
            case "otlp" -> otlp(12);
            default -> otlp(14_000);
        };
        message = new Message(json.replace('\'', '"').getBytes(UTF_8), Map.of("host", "n1"), 0, "benchmark");
    }

    private static String heartbeat(int communicators, int peers) {
        String sent = joined(peers, peer -> "'" + peer + "':'1'");
        String active = joined(
                communicators,
                comm -> "{'commHash':'1836475854449306" + (1000 + comm) + "','rank':3,'collSeq':{'all_reduce':'57',"
                        + "'all_gather':'12'},'collNetBytes':{'total':'900'},'issuedP2pSendBytes':{" + sent + "}}");
        return "{'telemetryType':'heartbeat','eventCreationTs':'2027-01-15T08:00:01Z','heartbeat':{'activeComm':["
                + active + "]}}";
    }

    private static String otlp(int points) {
        String gauges = joined(
                points,
                i -> "{'timeUnixNano':'1800000000000000000','asInt':'57','attributes':["
                        + attribute("nccl.comm.hash", "0xfedcba987654" + (1000 + i / 4)) + ","
                        + attribute("nccl.collective.name", "ncclOp" + i % 4) + ","
                        + attribute("nccl.hostname", "n1") + ",{'key':'nccl.rank','value':{'intValue':'3'}}]}");
        return "{'resourceMetrics':[{'scopeMetrics':[{'metrics':[{'name':'nccl.collective.seq_num',"
                + "'gauge':{'dataPoints':[" + gauges + "]}}]}]}]}";
    }

    private static String attribute(String key, String value) {
        return "{'key':'" + key + "','value':{'stringValue':'" + value + "'}}";
    }

    private static String joined(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(","));
    }

    @Benchmark
    public Object laggard() {
        List<Object> batches = new ArrayList<>();
        decoder.decode(message, batches::add, letter -> {
            if (!input.equals("huge-number")) {
                throw new IllegalStateException(letter.cause());
            }
        });
        return batches;
    }

    /** The line is parsed first in any case, to tell its format and whose it is. */
    @Benchmark
    public Object jsonFormat() throws IOException {
        var line = JSON.readTree(message.body());
        var builder = line.has("heartbeat") ? Event.newBuilder() : MetricsData.newBuilder();
        try {
            JSON_FORMAT.merge(new String(message.body(), UTF_8), builder);
        } catch (InvalidProtocolBufferException refused) {
            if (!input.equals("huge-number")) {
                throw refused;
            }
        }
        return List.of(line, builder.build());
    }
}
