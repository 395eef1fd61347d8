package dev.laggard.decode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laggard.telemetry.Fact;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Opens a Cloud Logging {@code LogEntry}, or a record of Docker, Fluent Bit or Vector. */
final class EnvelopeFormat implements LineFormat {
    private static final List<String> PAYLOADS = List.of("jsonPayload", "json_payload", "textPayload", "text_payload");
    private static final List<String> TEXTS = List.of("log", "message");
    private static final String POD_LABEL = "k8s-pod/";

    @Override
    public boolean matches(JsonLine line) {
        return !payloadField(line.json()).isEmpty();
    }

    @Override
    public Outcome read(JsonLine line, LineOutput out) {
        JsonNode record = line.json();
        String field = payloadField(record);
        Identity identity =
                PAYLOADS.contains(field) ? Identity.ofRecord(record).over(ofLogEntry(record)) : ofShipper(record);
        return out.unwrap(new Envelope(record.path(field), identity));
    }

    /** The field that holds the line, or empty. */
    private static String payloadField(JsonNode record) {
        for (String field : PAYLOADS) {
            if (record.hasNonNull(field)) {
                return field;
            }
        }
        for (String field : TEXTS) {
            if (record.path(field).isTextual() || record.path(field).isObject()) {
                return field;
            }
        }
        return "";
    }

    /** Vector calls the path "file". */
    private static Identity ofShipper(JsonNode record) {
        return Identity.ofFields(
                name -> JsonValues.text(record, name.equals("path") && !record.has(name) ? "file" : name));
    }

    private static Identity ofLogEntry(JsonNode entry) {
        JsonNode labels = entry.path("labels");
        JsonNode resource = entry.path("resource").path("labels");
        String host = Identity.first(
                JsonValues.text(labels, "compute.googleapis.com/resource_name"),
                JsonValues.text(resource, "node_name"));
        Identity place = new Identity(
                "",
                Names.name("instance_id", JsonValues.text(resource, "instance_id")),
                Names.name("host", host),
                Names.name("pod_name", JsonValues.text(resource, "pod_name")),
                Identity.pidOfPath(JsonValues.text(labels, "agent.googleapis.com/log_file_path")),
                facts(resource, labels),
                podLabels(labels),
                false);
        return Identity.ofRecord(labels).over(place);
    }

    private static Map<Fact, String> facts(JsonNode resource, JsonNode labels) {
        Map<Fact, String> facts = new EnumMap<>(Fact.class);
        Identity.putFact(facts, Fact.PROJECT, JsonValues.text(resource, "project_id"));
        Identity.putFact(
                facts,
                Fact.ZONE,
                Identity.first(JsonValues.text(resource, "zone"), JsonValues.text(resource, "location")));
        Identity.putFact(facts, Fact.CLUSTER, JsonValues.text(resource, "cluster_name"));
        Identity.putFact(facts, Fact.NAMESPACE, JsonValues.text(resource, "namespace_name"));
        Identity.putFact(facts, Fact.POD, JsonValues.text(resource, "pod_name"));
        Identity.putFact(facts, Fact.CONTAINER, JsonValues.text(resource, "container_name"));
        Identity.putFact(facts, Fact.JOB, JsonValues.text(labels, POD_LABEL + "jobset_sigs_k8s_io/jobset-name"));
        Identity.putFact(
                facts, Fact.ATTEMPT, JsonValues.text(labels, POD_LABEL + "jobset_sigs_k8s_io/restart-attempt"));
        if (facts.containsKey(Fact.POD)) {
            facts.put(Fact.PLATFORM, "kubernetes");
        }
        return facts;
    }

    private static Map<String, String> podLabels(JsonNode labels) {
        Map<String, String> kept = new TreeMap<>();
        for (Map.Entry<String, JsonNode> label : labels.properties()) {
            if (label.getKey().startsWith(POD_LABEL)) {
                Identity.putLabel(kept, label.getKey(), label.getValue());
            }
        }
        return kept;
    }
}
