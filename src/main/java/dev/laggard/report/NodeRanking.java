package dev.laggard.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Nodes by the harm they did: distinct jobs first, since one job's faults may be its own, then distinct causes, then
 * GPU-hours. An incident counts once, and its cost is split evenly among the nodes that it names.
 */
public final class NodeRanking {
    private static final Comparator<NodeRecord> WORST_FIRST = Comparator.comparingInt(NodeRecord::jobs)
            .thenComparingInt(node -> node.causes().size())
            .thenComparingDouble(NodeRecord::gpuHours)
            .reversed();

    private final List<NodeRecord> nodes;
    private int blameless;
    private double blamelessGpuHours;

    NodeRanking(List<Incident> incidents) {
        Map<String, NodeRecord> byInstance = new TreeMap<>();
        for (Incident incident : incidents) {
            List<Incident.NamedNode> culprits = incident.culprits();
            culprits.forEach(namedNode -> byInstance
                    .computeIfAbsent(namedNode.node().path("instanceId").asText(), NodeRecord::new)
                    .add(incident, namedNode, 1.0 / culprits.size()));
            if (culprits.isEmpty() && incident.cost().isObject()) {
                blameless++;
                blamelessGpuHours += incident.cost().path("gpuHours").asDouble();
            }
        }
        nodes = byInstance.values().stream().sorted(WORST_FIRST).toList();
    }

    /** For a terminal. */
    public String table() {
        String rest = blameless == 0
                ? ""
                : "Incidents that blame no node: " + blameless + ", with " + amount(blamelessGpuHours)
                        + " GPU-hours lost.\n";
        return (nodes.isEmpty() ? "No incident names a node.\n" : cells().aligned()) + rest;
    }

    public String csv() {
        return cells().csv();
    }

    private Table cells() {
        List<String> currencies = nodes.stream()
                .flatMap(node -> node.money().keySet().stream())
                .distinct()
                .sorted()
                .toList();
        List<String> header = new ArrayList<>(
                List.of("node", "instance_id", "jobs", "incidents", "causes", "last_named", "gpu_hours"));
        currencies.forEach(currency -> header.add("cost_" + currency));
        Table table = new Table(header);
        for (NodeRecord node : nodes) {
            List<String> row = new ArrayList<>(List.of(
                    node.name(),
                    node.instance(),
                    String.valueOf(node.jobs()),
                    String.valueOf(node.incidents()),
                    String.join(" ", node.causes()),
                    Instant.ofEpochMilli(node.lastNamed()).toString(),
                    amount(node.gpuHours())));
            currencies.forEach(currency -> row.add(amount(node.money().getOrDefault(currency, 0.0))));
            table.add(row);
        }
        return table;
    }

    private static String amount(double value) {
        return String.format(Locale.ROOT, "%.2f", value);
    }

    ObjectNode toJson() {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.put("blameless", blameless).put("blamelessGpuHours", blamelessGpuHours);
        ArrayNode rows = json.putArray("nodes");
        for (NodeRecord node : nodes) {
            ObjectNode row = rows.addObject().put("id", node.instance()).put("name", node.name());
            row.put("jobs", node.jobs()).put("incidents", node.incidents());
            row.put("gpuHours", node.gpuHours()).put("lastNamed", node.lastNamed());
            node.causes().forEach(row.putArray("causes")::add);
            node.money().forEach(row.putObject("money")::put);
        }
        return json;
    }
}
