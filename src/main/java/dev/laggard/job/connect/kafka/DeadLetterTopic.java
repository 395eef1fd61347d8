package dev.laggard.job.connect.kafka;

import dev.laggard.job.connect.Check;
import dev.laggard.job.connect.DeadLetterConnector;
import dev.laggard.job.connect.DeadLetterJson;
import dev.laggard.job.connect.kafka.internal.Cluster;
import dev.laggard.job.connect.kafka.internal.sink.TopicWriter;
import dev.laggard.job.state.CodecType;
import dev.laggard.job.state.SmileCodec;
import dev.laggard.settings.Setting;
import dev.laggard.settings.Settings;
import dev.laggard.telemetry.DeadLetter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The {@code kafka} dead-letter sink. A letter is larger than the message in it, so it may need several messages. */
final class DeadLetterTopic implements DeadLetterConnector {
    private static final Setting<String> TOPIC = Cluster.topic("laggard-dead-letters");

    /**
     * @param key the same for all pieces of a letter, which keeps them in order
     * @param part such as "2/3"
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Piece(String key, String part, byte[] bytes) {}

    @Override
    public String type() {
        return "kafka";
    }

    @Override
    public String summary() {
        return "Writes each dead letter as one message, or in pieces with one key and a `part` header if it is too large.";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(Cluster.SERVERS, TOPIC, TopicWriter.DELIVERY, TopicWriter.MAX_BYTES, Cluster.PROPERTIES);
    }

    @Override
    public List<Check> check(Settings settings) {
        return new TopicWriter(settings.get(TOPIC), settings).checks().run();
    }

    @Override
    public void attach(DataStream<DeadLetter> letters, String uid, Settings settings) {
        String topic = settings.get(TOPIC);
        int maxBytes = settings.get(TopicWriter.MAX_BYTES);
        DataStream<Piece> pieces = letters.flatMap(
                        (DeadLetter letter, Collector<Piece> out) -> cut(letter, maxBytes, out),
                        new CodecType<>(PieceCodec.class))
                .name("cut to size")
                .uid(uid + ".cut");
        new TopicWriter(topic, settings)
                .write(pieces, uid, piece -> piece.bytes().length, (piece, context, time) -> record(topic, piece));
    }

    private static void cut(DeadLetter letter, int maxBytes, Collector<Piece> out) {
        byte[] json = DeadLetterJson.of(letter).getBytes(StandardCharsets.UTF_8);
        String key = UUID.nameUUIDFromBytes(json).toString();
        int parts = (json.length + maxBytes - 1) / maxBytes;
        for (int i = 0; i < parts; i++) {
            byte[] bytes = Arrays.copyOfRange(json, i * maxBytes, Math.min(json.length, (i + 1) * maxBytes));
            out.collect(new Piece(key, (i + 1) + "/" + parts, bytes));
        }
    }

    private static ProducerRecord<byte[], byte[]> record(String topic, Piece piece) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, piece.key().getBytes(StandardCharsets.UTF_8), piece.bytes());
        record.headers().add("part", piece.part().getBytes(StandardCharsets.UTF_8));
        return record;
    }

    /** Used only where operator chaining is turned off. */
    public static final class PieceCodec extends SmileCodec<Piece> {
        public PieceCodec() {
            super(Piece.class, 1);
        }
    }
}
