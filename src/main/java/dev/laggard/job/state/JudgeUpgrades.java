package dev.laggard.job.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** The stored versions of {@code WorkloadJudge}. Version 1 is that of release 0.1.0. */
final class JudgeUpgrades {
    static final List<Upgrade> STEPS = List.of(JudgeUpgrades::toVersion2);

    private JudgeUpgrades() {}

    /** Version 2 renames fields, and gives parts of a node and a process objects of their own, and measures stragglers anew. */
    private static void toVersion2(ObjectNode judge) {
        Upgrade.rename(judge, "openSince", "outageEndedAt");
        JsonNode roster = judge.path("roster");
        Upgrade.rename(roster, "workers", "processes");
        roster.path("nodes").forEach(JudgeUpgrades::nodeToVersion2);
        roster.path("processes").forEach(JudgeUpgrades::processToVersion2);
        roster.path("jobs").forEach(JudgeUpgrades::jobToVersion2);
        StragglerUpgrade.toVersion2(roster, judge.path("decidedUpTo").asLong());
    }

    private static void nodeToVersion2(JsonNode node) {
        ObjectNode clock = node.withObjectProperty("clock");
        Upgrade.move(node, "lag", clock, "offset");
        Upgrade.move(node, "earlierLag", clock, "earlierOffset");
        Upgrade.move(node, "lagWindowStart", clock, "windowStart");
    }

    private static void processToVersion2(JsonNode process) {
        Upgrade.rename(process, "members", "memberships");
        Upgrade.rename(process, "beats", "heartbeats");
        Upgrade.rename(process, "listings", "pidReports");
        ObjectNode progress = process.withObjectProperty("progress");
        Upgrade.move(process, "movedAt", progress, "last");
        Upgrade.move(process, "provenAt", progress, "lowerBound");
        Upgrade.move(process, "changedAt", progress, "changedAt");
        ObjectNode closing = process.withObjectProperty("closing");
        for (String field : List.of("reportsCloses", "lastBeatClosed", "reclaims", "flushed")) {
            Upgrade.move(process, field, closing, field);
        }
        for (JsonNode timer : List.of(process.path("heartbeats"), process.path("pidReports"))) {
            Upgrade.rename(timer, "arrived", "arrivedAt");
            Upgrade.rename(timer, "said", "sentAt");
        }
    }

    private static void jobToVersion2(JsonNode job) {
        Upgrade.rename(job.path("progress"), "at", "last");
        Upgrade.rename(job.path("progress"), "provenAt", "lowerBound");
        Upgrade.rename(job.path("hangs"), "allowance", "toleratedStallMicros");
    }
}
