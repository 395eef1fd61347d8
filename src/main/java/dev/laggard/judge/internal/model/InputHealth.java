package dev.laggard.judge.internal.model;

import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.IncidentLifecycle;
import dev.laggard.judge.internal.incident.Incidents;
import dev.laggard.judge.internal.incident.Subject;
import dev.laggard.telemetry.Tally;
import dev.laggard.track.Digest;
import java.util.Set;
import java.util.TreeSet;

/** What is known of a workload's input, apart from any one job's. */
public final class InputHealth {
    private Incidents incidents = new Incidents();
    private Tally tally = Tally.NONE;
    private String rejection = "";
    private long rejectedAt;
    private long overflowedAt;
    private String failure = "";
    private long failedAt;
    private final Set<String> completeAttempts = new TreeSet<>();

    /** @param fitted whether all of the digest found room within the limits */
    public void count(Digest digest, boolean fitted, long now) {
        tally = tally.plus(digest.tally());
        if (digest.tally().rejected() > 0) {
            rejection = rejectedAt == now ? rejection : digest.rejection();
            rejectedAt = now;
        }
        overflowedAt = fitted ? overflowedAt : now;
    }

    /** Takes over from the health of a judge that threw. Its incidents and counts go on. */
    public void succeed(InputHealth failed, RuntimeException bug, long now) {
        incidents = failed.incidents;
        tally = failed.tally;
        failure = bug.toString();
        failedAt = now;
    }

    public void resetTally() {
        tally = Tally.NONE;
    }

    public IncidentLifecycle lifecycle(FindingBuffer findings) {
        return new IncidentLifecycle(incidents, Subject.WORKLOAD, findings);
    }

    public Tally tally() {
        return tally;
    }

    /** The place and cause of a recently rejected line. */
    public String rejection() {
        return rejection;
    }

    public long rejectedAt() {
        return rejectedAt;
    }

    public long overflowedAt() {
        return overflowedAt;
    }

    /** The exception that the judge last threw. */
    public String failure() {
        return failure;
    }

    public long failedAt() {
        return failedAt;
    }

    /** Attempts whose ranks have all appeared, even if some have since been dropped. The caller keeps it current. */
    public Set<String> completeAttempts() {
        return completeAttempts;
    }
}
