package dev.laggard.job.connect.kafka;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laggard.entry.Entry;
import dev.laggard.job.connect.Check;
import dev.laggard.job.connect.EntrySourceConnector;
import dev.laggard.job.connect.kafka.internal.Cluster;
import dev.laggard.job.connect.kafka.internal.TopicChecks;
import dev.laggard.job.state.Types;
import dev.laggard.settings.Setting;
import dev.laggard.settings.Settings;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.acl.AclOperation;

/** The {@code kafka-entries} source. */
final class KafkaEntrySource implements EntrySourceConnector {
    private static final Setting<List<String>> TOPICS = Cluster.topics("laggard-entries");

    @Override
    public String type() {
        return "kafka-entries";
    }

    @Override
    public String summary() {
        return "Reads entries that another job wrote to Kafka, and passes them to the sinks without detecting anything.";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(Cluster.SERVERS, TOPICS, TelemetryTopics.START, Cluster.PROPERTIES);
    }

    @Override
    public List<Check> check(Settings settings) {
        return checks(settings).run();
    }

    private static TopicChecks checks(Settings settings) {
        return new TopicChecks(new Cluster(settings), settings.get(TOPICS), List.of(AclOperation.READ), false);
    }

    @Override
    public DataStream<Entry> open(StreamExecutionEnvironment env, String uid, Settings settings) {
        checks(settings).require(uid);
        boolean latest = settings.get(TelemetryTopics.START).equals("latest");
        KafkaSource<Entry> source = KafkaSource.<Entry>builder()
                .setProperties(new Cluster(settings).client(Map.of("isolation.level", "read_committed"), Map.of()))
                .setTopics(settings.get(TOPICS))
                .setStartingOffsets(latest ? OffsetsInitializer.latest() : OffsetsInitializer.earliest())
                .setDeserializer(new Unwrap())
                .build();
        return env.fromSource(source, WatermarkStrategy.noWatermarks(), uid).uid(uid);
    }

    /** What is no entry is passed on as it is, for the sinks to refuse. */
    private static final class Unwrap implements KafkaRecordDeserializationSchema<Entry> {
        private static final long serialVersionUID = 1;
        private static final ObjectMapper JSON = new ObjectMapper();

        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Entry> out) {
            String text = record.value() == null ? "" : new String(record.value(), StandardCharsets.UTF_8);
            JsonNode entry = parse(text);
            out.collect(new Entry(
                    entry.at("/labels/workload").asText(),
                    record.timestamp() * 1_000,
                    0,
                    entry.path("insertId").asText(),
                    text.strip().replace('\n', ' ').replace('\r', ' ')));
        }

        private static JsonNode parse(String text) {
            try {
                return JSON.readTree(text);
            } catch (JsonProcessingException e) {
                return JSON.missingNode();
            }
        }

        @Override
        public TypeInformation<Entry> getProducedType() {
            return Types.ENTRY;
        }
    }
}
