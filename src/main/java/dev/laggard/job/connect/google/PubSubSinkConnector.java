package dev.laggard.job.connect.google;

import dev.laggard.entry.Entry;
import dev.laggard.job.connect.Check;
import dev.laggard.job.connect.Outputs;
import dev.laggard.job.connect.SinkConnector;
import dev.laggard.job.connect.internal.BatchingSinkOperator;
import dev.laggard.settings.Setting;
import dev.laggard.settings.Settings;
import dev.laggard.telemetry.DeadLetter;
import dev.laggard.transport.google.PubSubTopic;
import java.util.List;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;

final class PubSubSinkConnector implements SinkConnector {
    private static final Setting<String> TOPIC = GoogleSettings.pubSubName("topic", "The topic to publish to.");

    @Override
    public String type() {
        return "pubsub";
    }

    @Override
    public String summary() {
        return "Publishes each entry to Pub/Sub, at least once, with the attributes `workload` and `insertId`.";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(TOPIC, GoogleSettings.ENDPOINT, GoogleSettings.METADATA_SERVER, GoogleSettings.RETRY_FOR);
    }

    @Override
    public List<Check> check(Settings settings) {
        return GoogleChecks.ofSink("Pub/Sub topic", opener(settings));
    }

    @Override
    public Optional<DataStream<DeadLetter>> attach(Outputs outputs, String uid, Settings settings) {
        return BatchingSinkOperator.attach(outputs.entries(), uid, opener(settings));
    }

    private static BatchingSinkOperator.Opener<Entry> opener(Settings settings) {
        return skipped -> new PubSubTopic(
                GoogleSettings.pubSubAccess(settings), settings.get(TOPIC), settings.get(GoogleSettings.RETRY_FOR));
    }
}
