package dev.laggard.decode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laggard.telemetry.Hardware;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Pause;
import dev.laggard.telemetry.Pulse;
import dev.laggard.telemetry.Signal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads LINK, NODE, PAUSE and HARDWARE lines. */
final class SignalJson {
    private SignalJson() {}

    static Link link(JsonNode line) {
        long dur = JsonValues.number(line, "dur", Range.DURATION);
        return new Link(
                time(line) + dur,
                dur,
                Link.Form.WINDOW,
                JsonValues.hash(line.path("comm_hash"), "comm_hash"),
                (int) JsonValues.number(line, "rank", Range.RANK),
                (int) JsonValues.number(line, "peer", Range.RANK),
                JsonValues.number(line, "steps", Range.COUNT),
                JsonValues.number(line, "bytes", Range.COUNT),
                JsonValues.number(line, "net_us", Range.DURATION));
    }

    static Signal aboutNode(String category, JsonNode line) {
        return switch (category) {
            case "NODE" -> pulse(line);
            case "PAUSE" -> pause(line);
            default -> hardware(line);
        };
    }

    private static Pulse pulse(JsonNode line) {
        List<Long> pids = new ArrayList<>();
        for (JsonNode pid : JsonValues.asArray(line.path("pids"), "pids", Limits.PIDS)) {
            pids.add(JsonValues.asNumber(pid, "a pid", Range.PID));
        }
        return new Pulse(time(line), line.hasNonNull("pids"), pids);
    }

    private static Pause pause(JsonNode line) {
        return new Pause(time(line), JsonValues.number(line, "dur", Range.DURATION));
    }

    private static Hardware hardware(JsonNode line) {
        List<Hardware.Gpu> gpus = new ArrayList<>();
        for (JsonNode gpu : JsonValues.asArray(line.path("gpus"), "gpus", Limits.GPUS)) {
            gpus.add(new Hardware.Gpu(
                    (int) JsonValues.number(gpu, "index", Range.RANK),
                    Names.name("uuid", JsonValues.text(gpu, "uuid")),
                    readings(JsonValues.asObject(gpu.path("readings"), "readings", Limits.READINGS))));
        }
        return new Hardware(time(line), gpus);
    }

    private static Map<String, Long> readings(JsonNode object) {
        Map<String, Long> readings = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> reading : object.properties()) {
            String name = Names.name("a reading's name", reading.getKey());
            if (!reading.getValue().isNull()) {
                readings.put(name, JsonValues.asLong(reading.getValue(), name));
            }
        }
        return readings;
    }

    private static long time(JsonNode line) {
        return JsonValues.number(line, "ts", Range.TIME);
    }
}
