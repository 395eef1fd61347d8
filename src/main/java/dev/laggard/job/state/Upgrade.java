package dev.laggard.job.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** Rewrites a stored value of one version, in place, into the shape of the next. */
interface Upgrade {
    void apply(ObjectNode stored);

    static void remove(JsonNode object, String... fields) {
        ((ObjectNode) object).remove(List.of(fields));
    }

    /** Does nothing if the field is absent. */
    static void rename(JsonNode object, String from, String to) {
        move(object, from, object, to);
    }

    static void move(JsonNode object, String from, JsonNode target, String to) {
        JsonNode value = ((ObjectNode) object).remove(from);
        if (value != null) {
            ((ObjectNode) target).set(to, value);
        }
    }
}
