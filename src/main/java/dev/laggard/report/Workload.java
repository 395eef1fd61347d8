package dev.laggard.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laggard.entry.internal.ParsedEntry;
import dev.laggard.verdict.Status;
import dev.laggard.verdict.Topic;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** What the page knows of one workload. Times are epoch milliseconds. */
final class Workload {
    private final String name;
    private final Map<String, Incident> incidents = new TreeMap<>();
    private final Map<Topic, ParsedEntry> allClears = new EnumMap<>(Topic.class);
    private final HeatMap heat = new HeatMap();
    private @Nullable Status latest;
    private long start = Long.MAX_VALUE;
    private long end = Long.MIN_VALUE;

    Workload(String name) {
        this.name = name;
    }

    void add(ParsedEntry entry) {
        start = Math.min(start, entry.startMillis());
        end = Math.max(end, entry.timeMillis());
        if (entry.incidentId().isEmpty()) {
            allClears.merge(
                    entry.topic(), entry, BinaryOperator.maxBy(Comparator.comparingLong(ParsedEntry::timeMillis)));
        } else {
            incidents
                    .computeIfAbsent(entry.incidentId(), id -> new Incident(entry))
                    .add(entry);
        }
    }

    void add(Status status) {
        start = Math.min(start, status.time() / 1_000);
        end = Math.max(end, status.time() / 1_000);
        latest = status;
        heat.add(status);
    }

    long end() {
        return end;
    }

    List<Incident> incidents(long since) {
        return incidents.values().stream()
                .filter(incident -> incident.lastTime() >= since)
                .sorted(Comparator.comparingLong(
                        incident -> incident.description().startMillis()))
                .toList();
    }

    ObjectNode toJson(long since) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.put("name", name).put("start", Math.max(start, since)).put("end", end);
        ArrayNode list = json.putArray("incidents");
        incidents(since).forEach(incident -> list.add(incident.toJson(end)));
        ObjectNode clear = json.putObject("allClears");
        allClears.forEach((topic, entry) -> clear.put(
                topic.name().toLowerCase(Locale.ROOT),
                entry.body().path("message").asText()));
        if (latest != null) {
            json.putObject("totals")
                    .put("goodputSeconds", latest.goodputMicros() / 1e6)
                    .put("badputSeconds", latest.badputMicros() / 1e6)
                    .put("records", latest.tally().read())
                    .put("rejected", latest.tally().rejected());
            json.set("heat", heat.toJson());
        }
        return json;
    }
}
