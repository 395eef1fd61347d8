package dev.laggard.judge;

import dev.laggard.judge.internal.health.PipelineText;
import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.IncidentLifecycle;
import dev.laggard.judge.internal.incident.Incidents;
import dev.laggard.judge.internal.incident.Subject;
import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.track.Digest;
import dev.laggard.verdict.Finding;

/** The findings for a workload that has no judge to speak for it. */
public final class Unjudged {
    /** No job has this id, so a judge that the workload gets later cannot give an incident the same one. */
    private static final Subject REFUSALS = new Subject(-1, Finding.Context.NONE, 0);

    private Unjudged() {}

    /** Opens the incident about workloads that are refused, in the name of this one. */
    public static Finding refused(Digest digest, long refusedRecords) {
        return refusal(digest.workload(), digest.time(), digest.time(), refusedRecords, Finding.State.OPEN);
    }

    /** An entry of the incident that {@link #refused} opened at {@code start}. */
    public static Finding refusal(String workload, long start, long now, long refusedRecords, Finding.State state) {
        Verdict verdict = PipelineText.refused(start, refusedRecords);
        // Opening it again gives the same id, so only its start need be stored.
        Incidents incidents = new Incidents();
        FindingBuffer findings = new FindingBuffer(workload, start);
        new IncidentLifecycle(incidents, REFUSALS, findings).raise(verdict, null);
        if (state != Finding.State.OPEN) {
            findings = new FindingBuffer(workload, now);
            IncidentLifecycle later = new IncidentLifecycle(incidents, REFUSALS, findings);
            later.update(verdict.kind(), state == Finding.State.ONGOING ? verdict : null);
            later.repeat(0);
        }
        return findings.findings().get(0);
    }

    /** Opens an incident that nothing clears. {@link WorkloadJudge#restartAfter} opens one and sees it through. */
    public static Finding failed(String workload, long now, RuntimeException bug) {
        FindingBuffer findings = new FindingBuffer(workload, now);
        new IncidentLifecycle(new Incidents(), Subject.WORKLOAD, findings)
                .raise(PipelineText.failed(now, bug.toString()), null);
        return findings.findings().get(0);
    }
}
