package dev.laggard.simulate;

import dev.laggard.telemetry.OperationName;
import dev.laggard.telemetry.Source;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A training process as its node's agent sees it: a pid, a latency file and a tap file. */
final class Worker {
    private static final int NAMES = OperationName.values().length;

    final int rank;
    final Delivery.File latencyFile;
    private final Delivery.File tapFile;
    private final Reporting reporting;
    private final Training training;
    private final LatencyFile latency;
    private final @Nullable Tap tap;
    private final @Nullable Monitor monitor;
    /** By group: its present communicator, and how many calls of each name that has had. */
    private final long[] comms = new long[Group.COUNT];

    private final long[] counts = new long[Group.COUNT * NAMES];
    private boolean gone;

    Worker(Plan plan, Attempt attempt, Training training, Machine machine, int rank) {
        this.rank = rank;
        this.training = training;
        reporting = plan.reporting();
        Source source = plan.processSource(attempt, machine, rank);
        latencyFile = new Delivery.File(source, "latency-" + source.pid() + ".txt", attempt.seed());
        tapFile = new Delivery.File(source, "tap-" + source.pid() + ".txt", attempt.seed());
        latency = new LatencyFile(reporting, machine, latencyFile, new Noise(attempt.seed(), "comma", rank));
        Noise tapNoise = new Noise(attempt.seed(), "tap", rank);
        tap = reporting.tap()
                ? new Tap(reporting, attempt.job().fabric().sockets(), machine, source, attempt.start(), tapNoise)
                : null;
        monitor = Double.isFinite(attempt.job().chores().monitorEvery()) ? new Monitor(attempt, training, rank) : null;
    }

    /** Takes a call of the training loop. */
    void add(Call call) {
        runMonitor(call.enqueued());
        profile(call);
    }

    private void runMonitor(double until) {
        if (monitor != null) {
            monitor.runUntil(until, this::profile);
        }
    }

    private void profile(Call call) {
        int group = call.member().group().index();
        if (comms[group] != call.member().comm()) {
            comms[group] = call.member().comm();
            Arrays.fill(counts, group * NAMES, (group + 1) * NAMES, 0);
        }
        int counter = group * NAMES + call.name().code();
        if (reporting.countsAt(call.enqueued()) || counts[counter] == 0) {
            counts[counter]++;
        }
        if (reporting.records(call.name(), call.bytes())) {
            // Replaying a graph leaves no record of a call with no network part, unless its kernel is timed.
            if (reporting.countsAt(call.enqueued())
                    || reporting.detailed()
                    || call.member().spansNodes()) {
                latency.add(call, counts[counter] - 1);
            }
            if (tap != null) {
                tap.add(call, counts[counter] - 1);
            }
        }
    }

    /** Gives what has reached the disk since the last call. */
    void read(double time, long arrival, Consumer<Delivery> out) {
        if (gone) {
            return;
        }
        double until = Math.min(time, training.exit(rank));
        gone = until < time;
        boolean closes = gone && training.closes(rank);
        runMonitor(until);
        latency.read(until, closes, arrival, out);
        if (tap != null) {
            List<Line> lines = tap.linesUntil(until, closes);
            if (!lines.isEmpty()) {
                out.accept(tapFile.append(lines, arrival));
            }
        }
    }

    boolean isGone() {
        return gone;
    }

    String tornLine() {
        return latency.tornLine();
    }
}
