package dev.laggard.judge;

import dev.laggard.judge.internal.explain.Phrases;
import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.IncidentLifecycle;
import dev.laggard.judge.internal.incident.Incidents;
import dev.laggard.judge.internal.incident.Subject;
import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.track.Digest;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import java.util.List;

/** The findings for a workload that has no judge to speak for it. */
public final class Unjudged {
    private Unjudged() {}

    public static Finding refused(Digest digest, long refusedRecords) {
        return of(
                digest.workload(),
                Verdict.note(
                        Kind.LIMIT_REACHED,
                        digest.time(),
                        Action.INVESTIGATE,
                        "The detector holds as many workloads as it may, so this one and other new ones are not watched.",
                        List.of(Phrases.count(refusedRecords, "record") + " refused so far."),
                        "Look for a producer that makes up workload names, or raise limit.workloads."));
    }

    public static Finding failed(String workload, long now, RuntimeException bug) {
        return of(
                workload,
                Verdict.note(
                        Kind.DETECTOR_ERROR,
                        now,
                        Action.INVESTIGATE,
                        "Judging this workload failed, so it starts afresh. Its open incidents will not be cleared.",
                        List.of(bug.toString()),
                        "This is a bug in Laggard. Please report it, with the stack trace from the job's log."));
    }

    private static Finding of(String workload, Verdict verdict) {
        FindingBuffer findings = new FindingBuffer(workload, verdict.since());
        new IncidentLifecycle(new Incidents(), Subject.WORKLOAD, findings).raise(verdict, null);
        return findings.findings().get(0);
    }
}
