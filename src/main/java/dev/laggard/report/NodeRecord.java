package dev.laggard.report;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laggard.entry.internal.ParsedEntry;
import dev.laggard.verdict.Topic;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** What one node was named for. */
final class NodeRecord {
    private final String instance;
    private final Set<List<String>> jobs = new HashSet<>();
    private final SortedSet<String> causes = new TreeSet<>();
    private final Map<String, Double> money = new TreeMap<>();
    private String host = "";
    private int incidents;
    private double gpuHours;
    private long lastNamed = Long.MIN_VALUE;

    NodeRecord(String instance) {
        this.instance = instance;
    }

    /** @param share this node's part of the incident's cost */
    void add(Incident incident, Incident.NamedNode namedNode, double share) {
        ParsedEntry entry = incident.description();
        JsonNode node = namedNode.node();
        incidents++;
        jobs.add(job(entry));
        causes.add(
                entry.topic() == Topic.HANG
                        ? entry.reason()
                        : node.path("cause").asText(entry.reason()));
        JsonNode cost = incident.cost();
        gpuHours += share * cost.path("gpuHours").asDouble();
        if (cost.has("money")) {
            money.merge(
                    cost.path("currency").asText(), share * cost.path("money").asDouble(), Double::sum);
        }
        if (host.isEmpty() || namedNode.last() > lastNamed) {
            host = node.path("host").asText(host);
        }
        lastNamed = Math.max(lastNamed, namedNode.last());
    }

    /** Attempts of one job are one job: a program that crashes at each restart says little about the node. */
    private static List<String> job(ParsedEntry entry) {
        JsonNode incident = entry.body().path("incident");
        return List.of(
                entry.workload(),
                incident.path("cluster").asText(),
                incident.path("job").asText());
    }

    String instance() {
        return instance;
    }

    String name() {
        return host.isEmpty() ? instance : host;
    }

    int jobs() {
        return jobs.size();
    }

    int incidents() {
        return incidents;
    }

    SortedSet<String> causes() {
        return causes;
    }

    double gpuHours() {
        return gpuHours;
    }

    /** By currency, since workloads may be priced in different ones. */
    Map<String, Double> money() {
        return money;
    }

    long lastNamed() {
        return lastNamed;
    }
}
