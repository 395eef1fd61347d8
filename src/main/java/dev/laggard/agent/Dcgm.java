package dev.laggard.agent;

import dev.laggard.telemetry.Hardware;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a DCGM exporter. Its error counters run from the driver's start and its XID is the last there ever was, so the
 * agent adds how recent they are.
 */
final class Dcgm {
    private static final Duration DELTA_SPAN = Duration.ofMinutes(10);
    private static final String XID = "XID_ERRORS";
    private static final Pattern COUNTERS = Pattern.compile("ECC_[SD]BE_(VOL|AGG)_TOTAL|(UN)?CORRECTABLE_REMAPPED_ROWS"
            + "|PCIE_REPLAY_COUNTER|NVLINK_\\w+_ERROR_COUNT_TOTAL");
    private static final Pattern GAUGES = Pattern.compile("GPU_TEMP|GPU_TEMP_LIMIT|MEMORY_TEMP|SM_CLOCK|MEM_CLOCK"
            + "|POWER_USAGE|GPU_UTIL|CLOCKS_EVENT_REASONS|ROW_REMAP_FAILURE|ROW_REMAP_PENDING|" + XID);
    private static final Pattern SAMPLE = Pattern.compile(
            "DCGM_FI_DEV_(\\w+)\\{(.*)}\\s+(\\d{1,20}(?:\\.\\d{1,30})?(?:[eE][+-]?\\d{1,2})?)(?:\\s.*)?");
    private static final Pattern LABEL = Pattern.compile("(\\w+)=\"((?:[^\"\\\\]++|\\\\.)*+)\"");

    /** Prometheus's default, which exporters are made to meet. */
    private static final Duration SCRAPE_TIMEOUT = Duration.ofSeconds(10);

    private record Scrape(Instant at, Map<Integer, Map<String, Long>> readings) {}

    private final URI address;
    private final HttpClient client = Http.client(HttpClient.Builder.NO_PROXY);
    private final Deque<Scrape> history = new ArrayDeque<>();
    private final Map<Integer, Instant> xidChanged = new HashMap<>();

    Dcgm(URI address) {
        this.address = address.getPath().length() <= 1 ? address.resolve("/metrics") : address;
    }

    Hardware read() throws IOException, InterruptedException {
        Http.Answer answer = Http.ask(client, HttpRequest.newBuilder(address), SCRAPE_TIMEOUT);
        if (answer.status() != 200) {
            throw new IOException("HTTP " + answer.status());
        }
        return interpret(answer.body(), Instant.now());
    }

    Hardware interpret(String page, Instant now) throws IOException {
        Map<Integer, String> uuids = new HashMap<>();
        Scrape scrape = new Scrape(now, new TreeMap<>());
        page.lines().map(SAMPLE::matcher).filter(Matcher::matches).forEach(sample -> add(sample, scrape, uuids));
        if (scrape.readings().isEmpty()) {
            throw new IOException("the page has no DCGM_FI_DEV_ readings with a gpu label");
        }
        scrape.readings().forEach((gpu, readings) -> noteXid(gpu, readings, now));
        history.addLast(scrape);
        history.removeIf(old -> old.at().isBefore(now.minus(DELTA_SPAN)));
        List<Hardware.Gpu> gpus = new ArrayList<>();
        scrape.readings()
                .forEach((gpu, readings) ->
                        gpus.add(new Hardware.Gpu(gpu, uuids.getOrDefault(gpu, ""), withRecency(gpu, readings, now))));
        return new Hardware(ChronoUnit.MICROS.between(Instant.EPOCH, now), gpus);
    }

    private static void add(Matcher sample, Scrape scrape, Map<Integer, String> uuids) {
        String name = sample.group(1).replace("CLOCK_THROTTLE_REASONS", "CLOCKS_EVENT_REASONS");
        if (!GAUGES.matcher(name).matches() && !COUNTERS.matcher(name).matches()) {
            return;
        }
        Map<String, String> labels = new HashMap<>();
        LABEL.matcher(sample.group(2)).results().forEach(label -> labels.put(label.group(1), label.group(2)));
        String index = labels.getOrDefault("gpu", "");
        BigDecimal value = new BigDecimal(sample.group(3));
        if (index.matches("\\d{1,2}") && !isBlank(value.doubleValue())) {
            int gpu = Integer.parseInt(index);
            uuids.put(gpu, Lines.name(labels.getOrDefault("UUID", labels.getOrDefault("uuid", ""))));
            // A GPU split by MIG has a series for each part.
            scrape.readings().computeIfAbsent(gpu, key -> new TreeMap<>()).merge(name, value.longValue(), Math::max);
        }
    }

    /** DCGM marks "not supported" by values at the top of each type's range, which old exporters pass on. */
    private static boolean isBlank(double value) {
        return value >= 0x1p47 || (value >= 0x7ffffff0 && value <= 0x7fffffff);
    }

    private void noteXid(int gpu, Map<String, Long> readings, Instant now) {
        Map<String, Long> before =
                history.isEmpty() ? null : history.getLast().readings().get(gpu);
        long xid = readings.getOrDefault(XID, 0L);
        if (before != null && xid != 0 && xid != before.getOrDefault(XID, 0L)) {
            xidChanged.put(gpu, now);
        }
    }

    private Map<String, Long> withRecency(int gpu, Map<String, Long> readings, Instant now) {
        Map<String, Long> all = new TreeMap<>(readings);
        readings.keySet().stream()
                .filter(name -> COUNTERS.matcher(name).matches())
                .forEach(name -> all.put(name + "_DELTA", growth(gpu, name)));
        Instant changed = xidChanged.get(gpu);
        if (changed != null) {
            all.put("XID_AGE_S", Math.max(0, Duration.between(changed, now).toSeconds()));
        }
        return all;
    }

    /** Sums the rises, since a counter starts again when the driver does. */
    private long growth(int gpu, String name) {
        long sum = 0;
        Long last = null;
        for (Scrape scrape : history) {
            Long value = scrape.readings().getOrDefault(gpu, Map.of()).get(name);
            if (value != null) {
                sum += last == null ? 0 : Math.max(0, value - last);
                last = value;
            }
        }
        return sum;
    }
}
