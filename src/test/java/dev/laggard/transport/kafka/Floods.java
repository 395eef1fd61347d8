package dev.laggard.transport.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Messages that a broker accepts under its default limits, and that are far larger in the heap than on the wire. */
public final class Floods {
    public static final String WORKLOAD = "noisy";
    public static final int HUGE_BYTES = 600 << 20;

    private Floods() {}

    /** Its batches are single messages, and it compresses them. */
    public static KafkaProducer<byte[], byte[]> producer(String servers) {
        Map<String, Object> properties = Map.of(
                "bootstrap.servers",
                servers,
                "compression.type",
                "zstd",
                "max.request.size",
                2 * HUGE_BYTES,
                "buffer.memory",
                2L * HUGE_BYTES);
        return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** 64 labels of 1,000 characters, then 10,000 heartbeats of 8 pids in turn, each of which repeats the labels. */
    public static byte[] labels(long micros) {
        String labels = IntStream.range(0, 64)
                .mapToObj(i -> "\"label" + i + "\":\"" + "x".repeat(1_000) + "\"")
                .collect(Collectors.joining(","));
        StringBuilder text = new StringBuilder(source("labelled", ",\"labels\":{" + labels + "}"));
        for (int i = 0; i < 10_000; i++) {
            text.append("{\"cat\":\"HEARTBEAT\",\"ts\":" + (micros + i) + ",\"pid\":" + (1 + i % 8)
                    + ",\"event\":\"CgloZWFydGJlYXQ=\"}\n");
        }
        return text.toString().getBytes(UTF_8);
    }

    /** 4 MiB of sound lines, which take about as much in the heap. Blanks make them quick to decode. */
    public static byte[] pulses(String host, long micros) {
        String pids = IntStream.range(1_000, 1_100).mapToObj(String::valueOf).collect(Collectors.joining(","));
        StringBuilder text = new StringBuilder(source(host, ""));
        for (int i = 0; text.length() < 4 << 20; i++) {
            text.append("{\"cat\":\"NODE\",\"ts\":" + (micros + i) + ",\"pids\":[" + pids + "]}" + " ".repeat(2_400)
                    + "\n");
        }
        return text.toString().getBytes(UTF_8);
    }

    private static String source(String host, String more) {
        return "{\"cat\":\"SOURCE\",\"workload\":\"" + WORKLOAD + "\",\"host\":\"" + host + "\"" + more + "}\n";
    }
}
