package dev.laggard.judge.internal.hang;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.explain.Phrases;
import dev.laggard.judge.internal.explain.Suspects;
import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.List;

/** Puts crashes, vanished jobs and recoveries into words. */
final class HangText {
    static final String CLOSED_AFTER_STALL = "The job closed its communicators.";

    private HangText() {}

    static String recovery(HangReason reason) {
        return reason == HangReason.VANISHED ? "The job is reporting again." : "The job is making progress again.";
    }

    static Verdict crash(Departures departures, Confidence confidence, long now) {
        List<TrainingProcess> first = departures.firstWave();
        TrainingProcess witness = first.get(0);
        String what = switch (witness.liveness()) {
            case EXITED -> "exited without closing";
            case NO_HEARTBEAT -> "stopped sending heartbeats";
            default -> "went silent";
        };
        List<Suspect> nodes = Suspects.byNode(first, Action.RESTART, confidence);
        List<String> statements = new ArrayList<>();
        statements.add(howItLeft(witness, now));
        statements.add(
                confidence == Confidence.LOW
                        ? "Many processes left, or left one after another, so the job may have been stopped on purpose."
                        : "The other " + Phrases.count(departures.survivors().size(), "rank")
                                + " lived on after that.");
        Suspects.sharedPlace(nodes).ifPresent(statements::add);
        return new Verdict(
                Kind.MISSING_HEARTBEAT,
                departures.stoppedAt(),
                Phrases.capitalised(Phrases.processes(first)) + " " + what + "; the job cannot go on.",
                nodes,
                Action.RESTART,
                confidence,
                Evidence.of(statements),
                List.of(
                        witness.liveness() == Liveness.UNREACHABLE
                                ? "Check that " + witness.node().name() + " is up and reachable."
                                : "Read the last output of " + Phrases.process(witness)
                                        + ", and the node's kernel log for XID errors and OOM kills.",
                        "Restart the job from its last checkpoint. Drain the node only if the cause is its hardware."));
    }

    private static String howItLeft(TrainingProcess process, long now) {
        String node = process.node().name();
        long pid = process.source().pid();
        return switch (process.liveness()) {
            case EXITED ->
                "The agent on " + node + " no longer finds pid " + pid + ", and no heartbeat closed its communicators.";
            case NO_HEARTBEAT ->
                "Pid " + pid + " on " + node + " still exists but has sent no heartbeat for "
                        + Phrases.time(now - process.heartbeats().arrivedAt()) + ", and the job stopped when it did.";
            default ->
                "Nothing has come from " + Phrases.process(process) + " for " + Phrases.time(now - process.lastHeard())
                        + ", and the job stopped when it did.";
        };
    }

    /** @param spread the time from the first departure to the last */
    static Verdict vanished(List<TrainingProcess> gone, List<TrainingProcess> closed, long since, long spread) {
        boolean seenToExit = gone.stream().anyMatch(process -> process.liveness() == Liveness.EXITED);
        Confidence confidence = seenToExit ? Confidence.HIGH : Confidence.MEDIUM;
        String how = seenToExit
                ? "The agents no longer find the job's processes, and none closed its communicators."
                : "Every process fell silent without closing. If the job still runs, its telemetry is lost.";
        String when = "They left within " + Phrases.time(Math.max(SECOND, spread))
                + (closed.isEmpty()
                        ? ", and none stands out as the cause."
                        : ". Before that, " + Phrases.processes(closed) + " had closed, perhaps after an error.");
        return new Verdict(
                Kind.MISSING_COMMUNICATOR,
                since,
                (closed.isEmpty() ? "All " : "") + Phrases.count(gone.size(), "rank")
                        + " vanished without closing: the job was killed, cancelled or preempted.",
                Suspects.byNode(gone, Action.NONE, confidence),
                Action.INVESTIGATE,
                confidence,
                Evidence.of(List.of(how, when)),
                List.of("Ask the scheduler how the job ended. No node is at fault on this evidence."));
    }
}
