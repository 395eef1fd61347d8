package dev.laggard.job.connect.google;

import dev.laggard.entry.Entry;
import dev.laggard.job.connect.Check;
import dev.laggard.job.connect.Outputs;
import dev.laggard.job.connect.SinkConnector;
import dev.laggard.job.connect.internal.BatchingSinkOperator;
import dev.laggard.settings.Setting;
import dev.laggard.settings.Settings;
import dev.laggard.telemetry.DeadLetter;
import dev.laggard.transport.google.CloudLogging;
import dev.laggard.transport.google.ContainerCopies;
import dev.laggard.transport.google.LogPlace;
import java.util.List;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;

final class LoggingConnector implements SinkConnector {
    private static final Setting<String> LOG_ID = GoogleSettings.matching(
            "log-id",
            "",
            "([\\w./-]|%2F){0,511}",
            "letters, digits and any of / _ - .",
            "The log to write to. If empty, the one that each entry names.");
    private static final Setting<String> CONTAINER_COPIES = GoogleSettings.matching(
            "container-copies",
            "",
            "([\\w.-]+/[\\w.-]+)?",
            "LOCATION/CLUSTER, such as us-central1/training",
            "Also write each finding against the `k8s_container` of each suspect, in this Kubernetes cluster.");

    @Override
    public String type() {
        return "cloud-logging";
    }

    @Override
    public String summary() {
        return "Writes entries to Cloud Logging, at least once.";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(
                GoogleSettings.PROJECT,
                LOG_ID,
                CONTAINER_COPIES,
                GoogleSettings.ENDPOINT,
                GoogleSettings.METADATA_SERVER,
                GoogleSettings.RETRY_FOR);
    }

    @Override
    public List<Check> check(Settings settings) {
        return GoogleChecks.ofSink("Cloud Logging", opener(settings));
    }

    @Override
    public Optional<DataStream<DeadLetter>> attach(Outputs outputs, String uid, Settings settings) {
        return BatchingSinkOperator.attach(outputs.entries(), uid, opener(settings));
    }

    private static BatchingSinkOperator.Opener<Entry> opener(Settings settings) {
        String cluster = settings.get(CONTAINER_COPIES);
        int slash = cluster.indexOf('/');
        ContainerCopies copies =
                slash < 0 ? null : new ContainerCopies(cluster.substring(slash + 1), cluster.substring(0, slash));
        LogPlace place = new LogPlace(settings.get(GoogleSettings.PROJECT), settings.get(LOG_ID), copies);
        return skipped ->
                new CloudLogging(GoogleSettings.access(settings), place, settings.get(GoogleSettings.RETRY_FOR));
    }
}
