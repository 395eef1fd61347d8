package dev.laggard.track;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Source;
import dev.laggard.telemetry.Summary;
import dev.laggard.telemetry.internal.Footprint;
import dev.laggard.track.internal.Summarizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns what one node of a workload sent in a second into a digest. The result does not depend on the order in which
 * the second's batches came.
 */
public final class NodeTracker {
    /** A node that was silent for this long can be dropped: its tracker would start afresh anyway. */
    public static final long MEMORY = 900 * SECOND;

    /** A dozen small objects: a node's or a process's own, and those that Flink keeps for a key and its timers. */
    private static final int MIN_TRACKER_BYTES = 12 * Footprint.OBJECT;

    private static final int FILE_BYTES = 3 * Footprint.OBJECT;

    private static final Comparator<Batch> BY_ARRIVAL = Comparator.comparingLong(Batch::arrival)
            .thenComparingLong(batch -> batch.source().pid())
            .thenComparing(batch -> batch.source().scope())
            .thenComparing(batch -> batch.position().fileId())
            .thenComparingLong(batch -> batch.position().offset());

    private final List<ProcessTracker> processes = new ArrayList<>();
    private final Map<String, SeenBytes> files = new HashMap<>();
    private SyntheticPids nameless = new SyntheticPids();
    private long lastHeard;
    private long sweptAt;
    private transient boolean isFull;

    /** The whole second in which something that arrived at this time is applied. */
    public static long secondOf(long arrival) {
        return -Math.floorDiv(-arrival, SECOND) * SECOND;
    }

    /**
     * The part of a tracker that can run on the node, for one process.
     *
     * @param run from 0 to 2^48, and different for each summarizer of the process
     */
    public static Summarizer summarizer(long run) {
        return new FoldSummarizer(run);
    }

    /** How far a summary's records have got in each communicator, in the form in which a heartbeat says it. */
    public static Heartbeat countersOf(Summary summary) {
        return SummaryCells.read(summary).counters();
    }

    /** The least heap that it takes, in bytes. Running totals add to that. */
    public long footprint() {
        long bytes = MIN_TRACKER_BYTES + (long) FILE_BYTES * files.size();
        for (ProcessTracker process : processes) {
            bytes += MIN_TRACKER_BYTES + Footprint.of(process.source());
        }
        return bytes;
    }

    public long lastHeard() {
        return lastHeard;
    }

    /** @param batches all of one workload and instance, at least one */
    public Digest digest(long now, List<Batch> batches) {
        return digest(now, batches, true);
    }

    /** @param mayGrow if not, the records of new processes are rejected */
    public Digest digest(long now, List<Batch> batches, boolean mayGrow) {
        isFull = !mayGrow;
        forget(now);
        List<Batch> ordered = new ArrayList<>(batches);
        ordered.sort(BY_ARRIVAL);
        Counts counts = new Counts();
        boolean ends = false;
        for (Batch batch : ordered) {
            ends |= batch.endsWorkload();
            if (isRepeat(batch, now)) {
                counts.addRepeat(batch);
            } else {
                counts.add(batch);
                route(batch, now, counts);
            }
        }
        List<ProcessDigest> digests = new ArrayList<>(ordered.size());
        for (ProcessTracker process : processes) {
            if (process.lastHeard == now) {
                digests.add(process.digest(now, now - MEMORY, counts));
            }
        }
        Source source = ordered.get(0).source();
        return new Digest(source.workload(), source.instance(), now, counts.tally(), counts.rejection, ends, digests);
    }

    private void forget(long now) {
        if (now - lastHeard >= MEMORY) {
            nameless = new SyntheticPids();
            sweptAt = 0;
        }
        lastHeard = now;
        if (now - sweptAt >= MEMORY / 16) {
            sweptAt = now;
            processes.removeIf(process -> now - process.lastHeard >= MEMORY);
            files.values().removeIf(file -> now - file.lastHeard >= MEMORY);
            nameless.keepOnly(
                    pid -> processes.stream().anyMatch(kept -> kept.source().pid() == pid));
        }
    }

    private boolean isRepeat(Batch batch, long now) {
        Batch.Position position = batch.position();
        if (!position.isKnown() || position.length() == 0) {
            return false;
        }
        if (!files.containsKey(position.fileId())
                && !Limits.makeRoom(files.values(), Limits.FILES_PER_NODE, file -> file.lastHeard, now)) {
            // Past the limit, repeats are still told by their content.
            return false;
        }
        SeenBytes seen = files.computeIfAbsent(position.fileId(), id -> new SeenBytes());
        seen.lastHeard = now;
        return !seen.add(position.offset(), position.offset() + position.length());
    }

    private void route(Batch batch, long now, Counts counts) {
        Source source = Trimming.labels(batch.source());
        if (source.labels().size() < batch.source().labels().size()) {
            counts.refuse(1, source.instance() + " has labels of more than " + Limits.LABEL_CHARS + " characters");
        }
        boolean named = source.pid() != Source.NO_PID;
        for (Signal signal : batch.signals()) {
            ProcessTracker process = process(source, named ? source.pid() : pidOf(signal), now, 1, counts);
            if (process != null) {
                process.add(signal, now, batch.arrival(), counts);
            }
        }
        if (batch.operations().size() > 0) {
            Map<Long, Operations> byPid = named ? Map.of(source.pid(), batch.operations()) : split(batch.operations());
            byPid.forEach((pid, operations) -> {
                ProcessTracker process = process(source, pid, now, operations.size(), counts);
                if (process != null) {
                    process.add(operations);
                }
            });
        }
    }

    private long pidOf(Signal signal) {
        if (signal instanceof Heartbeat heartbeat) {
            return nameless.pidOf(heartbeat);
        }
        if (signal instanceof Summary summary) {
            return nameless.pidOf(countersOf(summary));
        }
        return signal instanceof Link link ? nameless.pidOf(link.comm(), link.rank()) : Source.NO_PID;
    }

    private Map<Long, Operations> split(Operations operations) {
        Map<Long, Operations> byPid = new LinkedHashMap<>();
        for (int i = 0; i < operations.size(); i++) {
            byPid.computeIfAbsent(nameless.pidOf(operations.comm(i), operations.rank(i)), pid -> new Operations())
                    .addRange(operations, i, i + 1);
        }
        return byPid;
    }

    private @Nullable ProcessTracker process(Source said, long pid, long now, int records, Counts counts) {
        for (ProcessTracker process : processes) {
            if (process.source().pid() == pid && process.source().scope().equals(said.scope())) {
                process.describe(said);
                process.lastHeard = now;
                return process;
            }
        }
        if (isFull) {
            counts.refuse(records, "the detector's heap has no room for more processes of this workload");
            return null;
        }
        if (!Limits.makeRoom(processes, Limits.PROCESSES_PER_NODE, process -> process.lastHeard, now)) {
            counts.refuse(records, said.instance() + " has more than " + Limits.PROCESSES_PER_NODE + " processes");
            return null;
        }
        ProcessTracker process = new ProcessTracker(new Source(
                said.workload(), said.instance(), said.host(), said.scope(), pid, said.facts(), said.labels()));
        process.lastHeard = now;
        processes.add(process);
        return process;
    }
}
