package dev.laggard.job.connect.kafka;

import dev.laggard.entry.Entry;
import dev.laggard.job.connect.Check;
import dev.laggard.job.connect.Outputs;
import dev.laggard.job.connect.SinkConnector;
import dev.laggard.job.connect.kafka.internal.Cluster;
import dev.laggard.job.connect.kafka.internal.sink.TopicWriter;
import dev.laggard.job.state.Types;
import dev.laggard.settings.Setting;
import dev.laggard.settings.Settings;
import dev.laggard.telemetry.DeadLetter;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The {@code kafka} sink. */
final class KafkaEntrySink implements SinkConnector {
    private static final Setting<String> TOPIC = Cluster.topic("laggard-entries");
    private static final OutputTag<DeadLetter> TOO_LARGE = new OutputTag<>("too-large", Types.DEAD_LETTER);

    @Override
    public String type() {
        return "kafka";
    }

    @Override
    public String summary() {
        return "Writes each entry as one message, keyed by workload.";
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
    public Optional<DataStream<DeadLetter>> attach(Outputs outputs, String uid, Settings settings) {
        String topic = settings.get(TOPIC);
        SingleOutputStreamOperator<Entry> fitting = outputs.entries()
                .process(new SetAsideTooLarge(uid, settings.get(TopicWriter.MAX_BYTES)), Types.ENTRY)
                .name("size check")
                .uid(uid + ".size");
        new TopicWriter(topic, settings)
                .write(
                        fitting,
                        uid,
                        entry -> entry.json().length(),
                        (entry, context, time) ->
                                new ProducerRecord<>(topic, utf8(entry.workload()), utf8(entry.json())));
        return Optional.of(fitting.getSideOutput(TOO_LARGE));
    }

    private static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** An entry that the broker refuses would fail the job again after every restart. */
    private static final class SetAsideTooLarge extends ProcessFunction<Entry, Entry> {
        private static final long serialVersionUID = 1;

        private final String sink;
        private final int maxBytes;

        SetAsideTooLarge(String sink, int maxBytes) {
            this.sink = sink;
            this.maxBytes = maxBytes;
        }

        @Override
        public void processElement(Entry entry, Context context, Collector<Entry> out) {
            byte[] json = utf8(entry.json());
            int size = json.length + utf8(entry.workload()).length;
            if (size <= maxBytes) {
                out.collect(entry);
                return;
            }
            String cause = "the entry has " + size + " bytes, over max-message-bytes (" + maxBytes + ")";
            String payload = Base64.getEncoder().encodeToString(json);
            context.output(TOO_LARGE, new DeadLetter(entry.time(), sink, cause, Map.of(), payload));
        }
    }
}
