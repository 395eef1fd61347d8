package dev.laggard.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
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
    private static final Comparator<Verdict> BY_TIME =
            Comparator.comparingLong(Verdict::time).thenComparing(Verdict::cleared);
    private static final Comparator<Verdict> OPEN_THEN_LATEST =
            Comparator.comparing((Verdict verdict) -> !verdict.cleared()).thenComparingLong(Verdict::time);

    /** A node from the first entry that names it to the last, as the last describes it. */
    record NamedNode(long first, long last, JsonNode node) {
        private NamedNode with(NamedNode other) {
            NamedNode later = other.last > last ? other : this;
            return new NamedNode(Math.min(first, other.first), later.last, later.node);
        }
    }

    private final Map<String, NamedNode> named = new TreeMap<>();
    private long found;
    private Verdict latest;
    /** The latest entry that describes the fault, which the one that clears it does not. */
    private Verdict description;

    Incident(Verdict first) {
        found = first.time();
        latest = first;
        description = first;
    }

    void add(Verdict verdict) {
        found = Math.min(found, verdict.time());
        latest = BinaryOperator.maxBy(BY_TIME).apply(latest, verdict);
        description = BinaryOperator.maxBy(OPEN_THEN_LATEST).apply(description, verdict);
        if (!verdict.cleared() && (verdict.topic() == Topic.HANG || verdict.topic() == Topic.STRAGGLER)) {
            for (JsonNode node : verdict.body().path("nodes")) {
                named.merge(
                        node.path("instanceId").asText(),
                        new NamedNode(verdict.time(), verdict.time(), node),
                        NamedNode::with);
            }
        }
    }

    Verdict description() {
        return description;
    }

    long lastTime() {
        return latest.time();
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
        return namedNode.last() == description.time();
    }

    /** @param workloadEnd the last moment at which anything was said of the workload */
    ObjectNode toJson(long workloadEnd) {
        // An open incident is only repeated now and then, so it still holds a little after its last entry.
        long end = !latest.cleared() && workloadEnd - latest.time() <= REPEAT_MILLIS ? workloadEnd : latest.end();
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("id", description.incidentId())
                .put("topic", description.topic().name().toLowerCase(Locale.ROOT))
                .put("reason", description.reason())
                .put("start", description.start())
                .put("found", found)
                .put("end", end)
                .put("open", !latest.cleared());
        if (latest.cleared()) {
            json.put("ending", latest.body().path("message").asText());
        }
        json.set("finding", description.body());
        if (cost().isObject()) {
            json.set("cost", cost());
        }
        ArrayNode spans = json.putArray("culprits");
        culprits()
                .forEach(namedNode -> spans.addObject()
                        .put("from", namedNode.first() == found ? description.start() : namedNode.first())
                        .put("to", stands(namedNode) ? end : namedNode.last())
                        .set("node", namedNode.node()));
        return json;
    }
}
