package dev.laggard.job.connect.kafka.internal.sink;

import dev.laggard.job.connect.kafka.internal.Cluster;
import dev.laggard.job.connect.kafka.internal.TopicChecks;
import dev.laggard.settings.Setting;
import dev.laggard.settings.Settings;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.common.acl.AclOperation;

/** What the sinks for entries and for dead letters share. */
public record TopicWriter(String topic, Settings settings) {
    public static final Setting<String> DELIVERY = Setting.choice(
            "delivery",
            "at-least-once",
            List.of("at-least-once", "exactly-once"),
            "With `exactly-once`, readers that use `read_committed` see each message once, after the next checkpoint.");
    public static final Setting<Integer> MAX_BYTES = Setting.whole(
            "max-message-bytes",
            900_000,
            1_000,
            1_000_000,
            "The largest message to write; keep it under the topic's limit.");

    /** The most that brokers allow by default. Flink's own default is longer, and they refuse it. */
    private static final String TRANSACTION_TIMEOUT_MILLIS = "900000";

    /** The bytes of one message. */
    public interface Size<T> extends Serializable {
        long of(T item);
    }

    public TopicChecks checks() {
        return new TopicChecks(new Cluster(settings), List.of(topic), List.of(AclOperation.WRITE), false);
    }

    public <T> void write(DataStream<T> stream, String uid, Size<T> size, KafkaRecordSerializationSchema<T> records) {
        checks().require(uid);
        boolean once = settings.get(DELIVERY).equals("exactly-once");
        String job = stream.getExecutionEnvironment().getConfiguration().get(PipelineOptions.NAME);
        KafkaSink<T> sink = KafkaSink.<T>builder()
                .setKafkaProducerConfig(new Cluster(settings)
                        .client(Map.of("transaction.timeout.ms", TRANSACTION_TIMEOUT_MILLIS), Map.of()))
                .setDeliveryGuarantee(once ? DeliveryGuarantee.EXACTLY_ONCE : DeliveryGuarantee.AT_LEAST_ONCE)
                .setTransactionalIdPrefix(job + "." + uid)
                .setRecordSerializer(records)
                .build();
        // In a thread of its own, so that a producer that waits does not hold up the detector and the other sinks.
        stream.transform(
                        uid + " gate",
                        stream.getType(),
                        new TopicGate<>(uid, new Cluster(settings), topic, stream.getType(), size))
                .uid(uid + ".gate")
                .startNewChain()
                .sinkTo(sink)
                .name(uid)
                .uid(uid);
    }
}
