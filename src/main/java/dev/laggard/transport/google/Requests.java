package dev.laggard.transport.google;

import dev.laggard.telemetry.DeadLetter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/** What the clients do alike with their items. */
final class Requests {
    /** Leaves room under the 10 MB that Logging and Pub/Sub allow. */
    static final int MAX_BYTES = 9_000_000;

    private Requests() {}

    /** Splits items, in order, into lists within both limits. An item that is too large is a list of its own. */
    static <T> List<List<T>> split(List<T> items, int maxItems, int maxBytes, ToIntFunction<T> size) {
        List<List<T>> requests = new ArrayList<>();
        int from = 0;
        long bytes = 0;
        for (int i = 0; i < items.size(); i++) {
            int next = size.applyAsInt(items.get(i));
            if (i > from && (i - from == maxItems || bytes + next > maxBytes)) {
                requests.add(items.subList(from, i));
                from = i;
                bytes = 0;
            }
            bytes += next;
        }
        if (from < items.size()) {
            requests.add(items.subList(from, items.size()));
        }
        return requests;
    }

    static DeadLetter refused(Target target, String cause, String json) {
        String payload = Base64.getEncoder().encodeToString(json.getBytes(StandardCharsets.UTF_8));
        return new DeadLetter(System.currentTimeMillis() * 1_000, target.name(), cause, Map.of(), payload);
    }
}
