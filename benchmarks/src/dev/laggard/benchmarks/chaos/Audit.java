package dev.laggard.benchmarks.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laggard.entry.EntryWriter;
import dev.laggard.transport.kafka.TestKafka;
import dev.laggard.verdict.Topic;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The pass criteria of a run. Each is checked against the topics and the metrics, as a user would see them. */
final class Audit {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern RECORDS =
            Pattern.compile("(?m)^laggard_records_total\\{outcome=\"(\\w+)\",workload=\"([^\"]+)\"} (\\S+)$");

    private final String servers;
    private final int metricsPort;
    private final List<String> failures = new ArrayList<>();

    private record Opened(String workload, String reason, List<String> nodes, Instant time) {}

    Audit(String servers, int metricsPort) {
        this.servers = servers;
        this.metricsPort = metricsPort;
    }

    static String name(int node) {
        return "node-" + node;
    }

    /** Each fault opens one incident, after it began, with its reason and its node alone. Nothing else opens one. */
    void findings(List<Schedule.Job> jobs) {
        List<Opened> opened = new ArrayList<>();
        Map<String, Integer> notes = new TreeMap<>();
        Set<String> ids = new HashSet<>();
        TestKafka.forEach(servers, Chaos.ENTRIES, record -> {
            JsonNode entry = parse(record.value());
            require(ids.add(entry.path("insertId").asText()), "an entry was written twice: " + entry);
            for (Topic topic : Topic.values()) {
                JsonNode body = entry.path("jsonPayload").path(EntryWriter.payloadField(topic));
                if (body.at("/incident/state").asText().equals("OPEN")) {
                    Opened one = opened(entry, body);
                    if (topic == Topic.TELEMETRY) {
                        notes.merge(one.reason(), 1, Integer::sum);
                    } else {
                        opened.add(one);
                    }
                }
            }
        });
        jobs.stream().filter(job -> !job.reason().isEmpty()).forEach(job -> claim(job, opened));
        opened.forEach(extra -> require(false, "a false or repeated finding: " + extra));
        require(!notes.containsKey("DetectorError"), "the judge failed");
        System.out.println(ids.size() + " entries. Notes on the telemetry's health: " + notes);
    }

    private static Opened opened(JsonNode entry, JsonNode body) {
        return new Opened(
                entry.at("/labels/workload").asText(),
                body.path("hangReason").asText(body.path("reason").asText("Stragglers")),
                body.path("nodes")
                        .valueStream()
                        .map(node -> node.path("instanceId").asText())
                        .toList(),
                Instant.parse(entry.path("timestamp").asText()));
    }

    private void claim(Schedule.Job job, List<Opened> opened) {
        String workload = job.simulation().workload();
        Instant onset = Instant.ofEpochMilli(job.simulation().truth().get(0).onset() / 1_000);
        Opened found = opened.stream()
                .filter(one -> one.workload().equals(workload)
                        && one.reason().equals(job.reason())
                        && one.nodes().equals(List.of(name(job.node())))
                        && one.time().isAfter(onset))
                .findFirst()
                .orElse(null);
        require(found != null, "missed: " + job.reason() + " on " + name(job.node()) + " in " + workload);
        if (found != null) {
            opened.remove(found);
            long seconds = Duration.between(onset, found.time()).toSeconds();
            System.out.println(workload + ": " + job.reason() + " on " + found.nodes() + " after " + seconds + " s");
        }
    }

    /**
     * Every line of every file reached the topic, the detector counted every line that an agent sent and rejected none,
     * and the dead letters are the neighbour's bad messages, once each.
     */
    void records(Map<String, Long> written, List<String> mustBeRefused) throws IOException {
        Map<String, Long> sent = new HashMap<>();
        Map<String, Long> shipped = new HashMap<>();
        Set<String> linePlaces = new HashSet<>();
        TestKafka.forEach(servers, Chaos.TELEMETRY, record -> {
            if (record.key() == null || !new String(record.key(), UTF_8).startsWith("node-")) {
                return;
            }
            List<String> lines = new String(record.value(), UTF_8).lines().toList();
            JsonNode source = parse(lines.get(0).getBytes(UTF_8));
            String workload = source.path("workload").asText();
            sent.merge(workload, (long) lines.size(), Long::sum);
            long offset = source.path("offset").asLong();
            for (String line : source.has("file_id") ? lines.subList(1, lines.size()) : List.<String>of()) {
                String place = source.path("host").asText() + source.path("file_id") + offset;
                shipped.merge(workload, linePlaces.add(place) ? 1L : 0, Long::sum);
                offset += line.length() + 1;
            }
        });
        require(
                shipped.equals(written),
                "the files had " + written + " lines, and the topic " + new TreeMap<>(shipped));
        counts(sent);
        letters(mustBeRefused);
        System.out.println(sum(written) + " lines were written and " + sum(shipped) + " shipped; with SOURCE lines,"
                + " pulses and repeats the agents sent " + sum(sent));
    }

    private void counts(Map<String, Long> sent) throws IOException {
        Map<String, Long> counted = new TreeMap<>();
        Map<String, Long> outcomes = new TreeMap<>();
        try (InputStream in = URI.create("http://127.0.0.1:" + metricsPort + "/metrics")
                .toURL()
                .openStream()) {
            RECORDS.matcher(new String(in.readAllBytes(), UTF_8))
                    .results()
                    .filter(series -> sent.containsKey(series.group(2)))
                    .forEach(series -> {
                        long count = (long) Double.parseDouble(series.group(3));
                        counted.merge(series.group(2), count, Long::sum);
                        outcomes.merge(series.group(1), count, Long::sum);
                    });
        }
        require(
                counted.equals(sent),
                "the agents sent " + new TreeMap<>(sent) + ", and the detector counted " + counted);
        require(outcomes.getOrDefault("rejected", 0L) == 0, "some of the agents' records were rejected");
        System.out.println("The detector counted " + sum(counted) + " of the agents' records: " + outcomes);
    }

    private void letters(List<String> mustBeRefused) {
        List<String> places = new ArrayList<>();
        Map<String, ByteArrayOutputStream> pieces = new HashMap<>();
        TestKafka.forEach(servers, Chaos.DEAD_LETTERS, piece -> {
            String key = new String(piece.key(), UTF_8);
            pieces.computeIfAbsent(key, unused -> new ByteArrayOutputStream()).writeBytes(piece.value());
            if (new String(piece.headers().lastHeader("part").value(), UTF_8).matches("(\\d+)/\\1")) {
                places.add(parse(pieces.remove(key).toByteArray()).path("place").asText());
            }
        });
        List<String> expected = mustBeRefused.stream().sorted().toList();
        List<String> found = places.stream().sorted().toList();
        require(found.equals(expected), "the dead letters are " + found + ", not " + expected);
        System.out.println(found.size() + " dead letters for " + expected.size() + " bad messages");
    }

    /** Nothing ended unless it was killed. */
    void processes(List<String> exits, String detectorLog) {
        exits.forEach(exit -> require(false, exit));
        require(!detectorLog.contains("OutOfMemoryError"), "the detector ran out of memory");
    }

    int verdict() {
        failures.forEach(failure -> System.out.println("FAILED: " + failure));
        System.out.println(failures.isEmpty() ? "Passed." : "Failed.");
        return failures.isEmpty() ? 0 : 1;
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            failures.add(otherwise);
        }
    }

    private static long sum(Map<String, Long> counts) {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    private static JsonNode parse(byte[] json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
