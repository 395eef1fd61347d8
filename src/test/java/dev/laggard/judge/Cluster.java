package dev.laggard.judge;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.settings.WorkloadSettings;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Fact;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Pulse;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Source;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Status;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Four nodes of one rank each, whose heartbeats and pulses a test scripts second by second. */
final class Cluster {
    static final long START = 1_800_000_000 * SECOND;
    static final int NODES = 4;
    private static final long COMM = 1;
    static final long PID = 100;
    static final long OTHER_PID = 200;
    static final IntPredicate ALL = node -> true;

    final List<Finding> findings = new ArrayList<>();
    final List<Status> statuses = new ArrayList<>();
    final Detector detector;
    /** Who sends anything, whose process exists, and whose counter moves. */
    IntPredicate heard = ALL;

    IntPredicate alive = ALL;
    IntPredicate working = ALL;
    IntPredicate beating = ALL;
    /** Whose agent holds its messages back, to send them when it no longer does. */
    IntPredicate delayed = node -> false;

    /** Which nodes also have a process with {@link #OTHER_PID}. */
    IntPredicate hasOtherProcess = node -> false;

    int worldSize = NODES;

    private final long[] counters = new long[NODES];
    private final List<Runnable> backlog = new ArrayList<>();
    private long second;

    Cluster() {
        this(WorkloadSettings.DEFAULTS);
    }

    Cluster(WorkloadSettings settings) {
        detector = new Detector(settings, findings::add, statuses::add);
    }

    long now() {
        return START + second * SECOND;
    }

    Cluster run(int seconds) {
        for (int i = 0; i < seconds; i++) {
            second++;
            List<Runnable> held = List.copyOf(backlog);
            backlog.clear();
            held.forEach(Runnable::run);
            for (int node = 0; node < NODES; node++) {
                counters[node] += working.test(node) ? 1 : 0;
                if (heard.test(node)) {
                    report(node);
                }
            }
            detector.advanceTo(now());
        }
        return this;
    }

    private void report(int node) {
        if (alive.test(node) && beating.test(node) && second % 10 == 2L * node) {
            var active = Heartbeat.Active.of(COMM, node, Map.of("all_reduce", counters[node]));
            send(node, PID, new Heartbeat(now(), List.of(active), List.of(), true));
        }
        if (second % 5 == node) {
            List<Long> pids = Stream.of(PID, OTHER_PID)
                    .filter(pid -> (pid == PID ? alive : hasOtherProcess).test(node))
                    .toList();
            send(node, Source.NO_PID, new Pulse(now(), true, pids));
        }
    }

    /** The rest enqueue one more collective and wait. */
    Cluster stall(int node) {
        working = other -> other != node;
        run(1);
        working = other -> false;
        return this;
    }

    void close(int node) {
        send(node, PID, new Heartbeat(now() + 1, List.of(), List.of(new Heartbeat.Closed(COMM, node)), true));
        alive = alive.and(other -> other != node);
    }

    void send(int node, long pid, Signal signal) {
        if (delayed.test(node)) {
            backlog.add(() -> send(node, pid, signal));
            return;
        }
        Map<Fact, String> facts =
                Map.of(Fact.GPU, "0", Fact.GLOBAL_RANK, "" + node, Fact.WORLD_SIZE, "" + worldSize, Fact.BLOCK, "b1");
        Source source = new Source("w", "n" + node, "", "", pid, facts, Map.of());
        detector.accept(Batch.of(source, now(), new Operations(), List.of(signal)));
    }

    List<Finding> of(Kind kind) {
        return findings.stream().filter(finding -> finding.kind() == kind).toList();
    }

    Finding last(Kind kind) {
        return of(kind).get(of(kind).size() - 1);
    }

    static List<String> named(Finding finding) {
        return finding.nodes().stream().map(Suspect::instance).toList();
    }
}
