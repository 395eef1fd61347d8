package dev.laggard.judge.internal.incident;

import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects one second's findings of a workload. */
public record FindingBuffer(String workload, long now, List<Finding> findings) {
    public FindingBuffer(String workload, long now) {
        this(workload, now, new ArrayList<>());
    }

    void write(
            Verdict verdict,
            Finding.@Nullable Incident incident,
            Finding.Context context,
            int victims,
            Finding.@Nullable Cost cost) {
        findings.add(new Finding(
                workload,
                now,
                findings.size(),
                verdict.kind(),
                verdict.message(),
                incident,
                context,
                verdict.nodes(),
                victims,
                verdict.action(),
                verdict.confidence(),
                verdict.evidence(),
                verdict.nextSteps(),
                cost));
    }

    /** Does nothing if an incident of the topic has just cleared, which says as much. */
    public void allClear(Kind kind, String message, Finding.Context context) {
        if (findings.stream().noneMatch(finding -> finding.kind() == kind)) {
            var verdict =
                    new Verdict(kind, now, message, List.of(), Action.NONE, Confidence.HIGH, Evidence.NONE, List.of());
            write(verdict, null, context, 0, null);
        }
    }
}
