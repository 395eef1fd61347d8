package dev.laggard.job.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * Carries a judge's stragglers from version 1 to version 2, which measures ranks in another way.
 *
 * <p>The old statistics are dropped, and learned again. Each node of an open incident becomes a named slow node, last
 * seen slow at the savepoint, so it stands until it has been measured as healthy. The incident's cost carries on.
 */
final class StragglerUpgrade {
    private StragglerUpgrade() {}

    static void toVersion2(JsonNode roster, long savedAt) {
        roster.path("communicators").forEach(communicator -> Upgrade.remove(communicator, "slicer"));
        for (JsonNode process : roster.path("processes")) {
            Upgrade.remove(process, "busy");
            for (JsonNode member : process.path("memberships")) {
                Upgrade.remove(member, "marks", "work", "lateness");
                assumePipeline(member.path("usage"));
                member.path("links").forEach(link -> ((ObjectNode) link).set("lastSlowAt", link.get("measuredAt")));
            }
        }
        for (JsonNode job : roster.path("jobs")) {
            ObjectNode state = job.withObjectProperty("stragglers");
            JsonNode toll = state.remove("toll");
            JsonNode incident = job.at("/incidents/open/STRAGGLERS");
            if (incident.isObject()) {
                carryIncident(incident, toll, state, savedAt);
            }
        }
    }

    /** Version 1 took any two ranks that send to each other for pipeline stages, and the hang rules rely on stages. */
    static void assumePipeline(JsonNode totals) {
        if (totals instanceof ObjectNode object) {
            object.set("oneWaySends", totals.get("sends"));
        }
    }

    private static void carryIncident(JsonNode incident, JsonNode toll, ObjectNode state, long savedAt) {
        long lost = incident.at("/cost/lostMicros").asLong();
        double share = incident.at("/cost/share").asDouble();
        state.putObject("stragglerCost")
                .put("since", toll.path("since").asLong())
                .put("chargedUpTo", savedAt)
                .put("slowUntil", savedAt)
                .put("lostMicros", lost)
                .put("share", share);

        JsonNode verdict = incident.path("verdict");
        JsonNode nodes = verdict.path("nodes");
        for (int i = 0; i < nodes.size(); i++) {
            ObjectNode node = state.withArrayProperty("slowNodes")
                    .addObject()
                    .put("named", true)
                    .put("start", incident.path("start").asLong())
                    // Version 1 did not share the cost out.
                    .put("lostMicros", lost / nodes.size());
            ObjectNode latest = node.putObject("latest")
                    .put("statement", statementOn(nodes.get(i), verdict))
                    .put("since", incident.path("start").asLong())
                    .put("lastSlowAt", savedAt)
                    .put("share", share);
            latest.set("suspect", nodes.get(i));
            latest.set("links", i == 0 ? verdict.at("/evidence/links") : latest.arrayNode());
        }
    }

    private static String statementOn(JsonNode suspect, JsonNode verdict) {
        String host = suspect.path("host").asText();
        String name = host.isEmpty() ? suspect.path("instance").asText() : host;
        return verdict.at("/evidence/statements")
                .valueStream()
                .map(JsonNode::asText)
                .filter(statement -> statement.contains(" on " + name + " "))
                .findFirst()
                .orElse(name + " was slow when the detector was upgraded.");
    }
}
