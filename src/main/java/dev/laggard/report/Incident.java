package dev.laggard.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laggard.entry.internal.ParsedEntry;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Topic;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/**
 * The entries of one incident folded into one, whatever their order and however often each comes.
 *
 * <p>The earliest entry says when the fault was found, and the latest whether it has cleared. The latest that is not
 * the clearing one describes it. Each node is kept with the first and last times at which an entry named it.
 */
final class Incident {
    /** The default interval at which the entry of an open incident is repeated. */
    private static final long REPEAT_MILLIS = 60_000;

    private static final Comparator<ParsedEntry> BY_TIME =
            Comparator.comparingLong(ParsedEntry::timeMillis).thenComparing(ParsedEntry::isCleared);
    private static final Comparator<ParsedEntry> OPEN_THEN_LATEST =
            Comparator.comparing((ParsedEntry entry) -> !entry.isCleared()).thenComparingLong(ParsedEntry::timeMillis);

    /** A node from the first entry that names it to the last, as the last describes it. */
    record NamedNode(long first, long last, JsonNode node) {
        private NamedNode with(NamedNode other) {
            NamedNode later = other.last > last ? other : this;
            return new NamedNode(Math.min(first, other.first), later.last, later.node);
        }
    }

    private final Map<String, NamedNode> named = new TreeMap<>();
    private long found;
    private ParsedEntry latest;
    /** The latest entry that describes the fault, which the one that clears it does not. */
    private ParsedEntry description;

    Incident(ParsedEntry first) {
        found = first.timeMillis();
        latest = first;
        description = first;
    }

    void add(ParsedEntry entry) {
        found = Math.min(found, entry.timeMillis());
        latest = BinaryOperator.maxBy(BY_TIME).apply(latest, entry);
        description = BinaryOperator.maxBy(OPEN_THEN_LATEST).apply(description, entry);
        if (!entry.isCleared() && entry.isFault()) {
            for (JsonNode node : entry.body().path("nodes")) {
                named.merge(
                        node.path("instanceId").asText(),
                        new NamedNode(entry.timeMillis(), entry.timeMillis(), node),
                        NamedNode::with);
            }
        }
    }

    ParsedEntry description() {
        return description;
    }

    long lastTime() {
        return latest.timeMillis();
    }

    /** Entries carry running totals, so the latest is the whole. */
    JsonNode cost() {
        return (latest.body().has("cost") ? latest : description).body().path("cost");
    }

    /**
     * The nodes that the incident counts against. Stragglers come and go within one incident, but a hang's last verdict
     * corrects its earlier ones. A job that vanished whole is no node's fault.
     */
    List<NamedNode> culprits() {
        if (description.topic() == Topic.STRAGGLER) {
            return List.copyOf(named.values());
        }
        if (description.reason().equals(Kind.MISSING_COMMUNICATOR.reason())) {
            return List.of();
        }
        return named.values().stream().filter(this::stands).toList();
    }

    private boolean stands(NamedNode namedNode) {
        return namedNode.last() == description.timeMillis();
    }

    /** @param workloadEnd the last moment at which anything was said of the workload */
    ObjectNode toJson(long workloadEnd) {
        // An open incident is only repeated now and then, so it still holds a little after its last entry.
        long end = !latest.isCleared() && workloadEnd - latest.timeMillis() <= REPEAT_MILLIS
                ? workloadEnd
                : latest.endMillis();
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("id", description.incidentId())
                .put("topic", description.topic().name().toLowerCase(Locale.ROOT))
                .put("reason", description.reason())
                .put("start", description.startMillis())
                .put("found", found)
                .put("end", end)
                .put("open", !latest.isCleared());
        if (latest.isCleared()) {
            json.put("ending", latest.body().path("message").asText());
        }
        json.set("finding", description.body());
        if (cost().isObject()) {
            json.set("cost", cost());
        }
        ArrayNode spans = json.putArray("culprits");
        culprits()
                .forEach(namedNode -> spans.addObject()
                        .put("from", namedNode.first() == found ? description.startMillis() : namedNode.first())
                        .put("to", stands(namedNode) ? end : namedNode.last())
                        .set("node", namedNode.node()));
        return json;
    }
}
