package dev.laggard.benchmarks.accuracy;

import dev.laggard.judge.Detector;
import dev.laggard.settings.WorkloadSettings;
import dev.laggard.telemetry.Batch;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Our detector. */
final class Laggard implements Method {
    private static final Set<Kind> FAULTS =
            Set.of(Kind.STRAGGLERS, Kind.MISSING_HEARTBEAT, Kind.STALLED_RANK, Kind.MISSING_COMMUNICATOR);

    private final List<Finding> findings = new ArrayList<>();
    private final Detector detector;
    private final String workload;

    Laggard(String workload, WorkloadSettings settings) {
        this.workload = workload;
        detector = new Detector(settings, findings::add, status -> {});
    }

    @Override
    public void accept(Batch batch) {
        detector.accept(batch);
    }

    @Override
    public List<Alarm> finish(long end) {
        detector.accept(Batch.endOf(workload, end));
        return findings.stream()
                .filter(Laggard::reportsFault)
                .map(Laggard::alarm)
                .toList();
    }

    List<Finding> findings() {
        return findings;
    }

    static boolean reportsFault(Finding finding) {
        return FAULTS.contains(finding.kind());
    }

    /** A job that vanished lists all its nodes, and blames none. */
    static boolean blames(Finding finding) {
        return reportsFault(finding) && finding.kind() != Kind.MISSING_COMMUNICATOR;
    }

    private static Alarm alarm(Finding finding) {
        List<String> blamed = blames(finding)
                ? finding.nodes().stream().map(Suspect::instance).toList()
                : List.of();
        return new Alarm(finding.time(), finding.kind() != Kind.STRAGGLERS, blamed);
    }
}
