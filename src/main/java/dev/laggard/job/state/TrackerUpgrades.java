package dev.laggard.job.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** The stored versions of {@code NodeTracker}. Version 1 is that of release 0.1.0. */
final class TrackerUpgrades {
    static final List<Upgrade> STEPS = List.of(TrackerUpgrades::toVersion2);

    private TrackerUpgrades() {}

    /** Version 2 measures gaps by call site. The totals behind version 1's marks go; the length of a step is kept. */
    private static void toVersion2(ObjectNode tracker) {
        for (JsonNode process : tracker.path("processes")) {
            JsonNode fold = process.path("fold");
            if (fold.isObject()) {
                carryPeriods(fold.path("step"), fold.withObjectProperty("steps").withArrayProperty("slots"));
                Upgrade.remove(fold, "step", "lastCoarseEnd", "work", "coarseWork", "small", "pattern", "inside");
                fold.path("communicators").forEach(totals -> Upgrade.remove(totals, "queued", "inside", "sequences"));
                fold.path("communicators").forEach(StragglerUpgrade::assumePipeline);
            }
        }
    }

    /** They match no new signature, and so lapse once the new ones have had time to be learned. */
    private static void carryPeriods(JsonNode step, ArrayNode slots) {
        JsonNode periods = step.path("periods");
        for (int i = 0; i < periods.size(); i++) {
            if (periods.get(i).asLong() > 0 && slots.size() < periods.size() / 2) {
                slots.addObject()
                        .put("period", periods.get(i).asLong())
                        .put("gap", step.path("gaps").path(i).asLong())
                        .put("lastSeen", step.path("lastSeen").path(i).asLong());
            }
        }
        while (slots.size() < periods.size()) {
            slots.addNull();
        }
    }
}
