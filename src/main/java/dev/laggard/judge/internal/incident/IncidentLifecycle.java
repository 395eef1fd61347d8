package dev.laggard.judge.internal.incident;

import dev.laggard.verdict.Action;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Ids;
import dev.laggard.verdict.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes one subject's incidents through a second. A new verdict opens an incident, which gets its id and start then and
 * keeps them. The incident is written again at once when its blame or advice changes, otherwise only when it is due,
 * and a last time when it clears.
 */
public record IncidentLifecycle(Incidents incidents, Subject subject, FindingBuffer findings) {
    /** An incident that asks for no action is repeated this many times more rarely, to keep the log readable. */
    private static final int NOTICE_REPEAT_FACTOR = 10;

    /** Opens, changes or clears the incident of a kind, as the verdict is new, different or absent. */
    public void update(Kind kind, @Nullable Verdict verdict) {
        if (verdict == null) {
            clear(kind, RecoveryText.of(kind));
        } else {
            raise(verdict, null);
        }
    }

    public void raise(Verdict verdict, Finding.@Nullable Cost cost) {
        raise(verdict, cost, null);
    }

    /** As {@link #raise}, but the straggler incident that last cleared opens again, with its id and its start. */
    public void reopen(Verdict verdict, Finding.Cost cost) {
        raise(verdict, cost, incidents.lastCleared);
    }

    private void raise(Verdict verdict, Finding.@Nullable Cost cost, Incidents.@Nullable Open earlier) {
        Incidents.Open incident = incidents.open.get(verdict.kind());
        boolean opens = incident == null;
        boolean changes = incident != null && verdict.differsFrom(incident.verdict);
        if (incident == null) {
            incident = earlier != null ? earlier : create(verdict);
            incidents.open.put(verdict.kind(), incident);
        }
        incident.verdict = verdict;
        incident.cost = cost;
        incident.victims = Incidents.isFault(verdict.kind())
                ? Math.max(0, subject.nodes() - verdict.nodes().size())
                : 0;
        if (opens || changes) {
            write(incident, opens ? Finding.State.OPEN : Finding.State.ONGOING);
        }
    }

    private Incidents.Open create(Verdict verdict) {
        Incidents.Open incident = new Incidents.Open();
        incident.id = Ids.of(findings.workload(), verdict.kind().reason(), findings.now(), subject.id());
        incident.start = verdict.since();
        return incident;
    }

    /** Corrects an open incident's cost, for its next entry. */
    public void charge(Kind kind, Finding.Cost cost) {
        Incidents.Open incident = incidents.open.get(kind);
        if (incident != null) {
            incident.cost = cost;
        }
    }

    public void clear(Kind kind, String why) {
        Incidents.Open incident = incidents.open.remove(kind);
        if (incident == null) {
            return;
        }
        incidents.lastCleared = kind == Kind.STRAGGLERS ? incident : incidents.lastCleared;
        Kind cleared = switch (kind.topic()) {
            case HANG -> Kind.NO_HANG;
            case STRAGGLER -> Kind.NO_STRAGGLERS;
            case JOB, TELEMETRY -> kind;
        };
        var record = new Finding.Incident(incident.id, incident.start, findings.now(), Finding.State.CLEARED);
        findings.write(Verdict.over(cleared, why, incident.verdict), record, subject.context(), 0, incident.cost);
    }

    public void clearAll(String why) {
        List.copyOf(incidents.open.keySet()).forEach(kind -> clear(kind, why));
    }

    /** Writes again each incident that is due, or all of them if {@code period} is 0. */
    public void repeat(long period) {
        for (Incidents.Open incident : incidents.open.values()) {
            long due = incident.verdict.action() == Action.NONE ? NOTICE_REPEAT_FACTOR * period : period;
            if (findings.now() > incident.writtenAt && findings.now() - incident.writtenAt >= due) {
                write(incident, Finding.State.ONGOING);
            }
        }
    }

    private void write(Incidents.Open incident, Finding.State state) {
        incident.writtenAt = findings.now();
        var record = new Finding.Incident(incident.id, incident.start, 0, state);
        findings.write(incident.verdict, record, subject.context(), incident.victims, incident.cost);
    }
}
