package dev.laggard.track;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.telemetry.OperationName;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Timing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Folds one process's operations, in the order of their ends, into running totals, and marks them. */
final class OperationFold {
    /** CoMMA's own line between small and large collectives. */
    private static final long SMALL_BYTES = 64 * 1024;

    private final List<CommunicatorTotals> communicators = new ArrayList<>();
    private final StepLength step = new StepLength();
    private Tail timedTail = new Tail();
    private Tail reclaimedTail = new Tail();

    private long lastEnd;
    private long lastCoarseEnd;
    private long work;
    private long coarseWork;
    private long small;
    private long pattern;
    private long inside;

    private long latest;
    private long reclaimTimeout;
    private long earlyReclaimAt;

    // The rest is taken at the end of every second.
    private transient List<Mark> marks = new ArrayList<>();
    private transient boolean active;
    private transient boolean reshaped;

    void add(Operations operations, long now, Counts counts) {
        if (endsInOrder(operations)) {
            for (int i = 0; i < operations.size(); i++) {
                add(operations, i, now, counts);
            }
        } else {
            IntStream.range(0, operations.size())
                    .boxed()
                    .sorted(Comparator.comparingLong(operations::end))
                    .forEachOrdered(i -> add(operations, i, now, counts));
        }
    }

    private static boolean endsInOrder(Operations operations) {
        long previous = 0;
        for (int i = 0; i < operations.size(); i++) {
            if (operations.timing(i) != Timing.RECLAIMED) {
                if (operations.end(i) < previous) {
                    return false;
                }
                previous = operations.end(i);
            }
        }
        return true;
    }

    private void add(Operations operations, int i, long now, Counts counts) {
        CommunicatorTotals totals = totals(operations.comm(i), operations.rank(i), now);
        if (totals == null) {
            counts.refuse(1, "a process is in more than " + Limits.COMMUNICATORS_PER_PROCESS + " communicators");
            return;
        }
        OperationName name = operations.name(i);
        if (!isNew(operations, i, name, totals)) {
            counts.repeated++;
            return;
        }
        active = true;
        totals.lastHeard = now;
        totals.calls.add(operations, i);
        boolean isSmall = !name.isPointToPoint() && operations.bytes(i) <= SMALL_BYTES;
        if (name == OperationName.SEND) {
            reshaped |= totals.addSend((int) operations.seqOrPeer(i));
        } else if (name == OperationName.ALL_REDUCE || name == OperationName.REDUCE_SCATTER) {
            step.add(Hashes.mix(totals.comm + name.code(), operations.bytes(i)), isSmall, operations.enqueued(i));
        }
        if (operations.timing(i) == Timing.RECLAIMED) {
            totals.untimed += isSmall || name.isPointToPoint() ? 0 : 1;
            addReclaimed(operations.enqueued(i), operations.end(i));
        } else {
            addTimed(operations, i, name, isSmall, totals);
        }
    }

    private @Nullable CommunicatorTotals totals(long comm, int rank, long now) {
        for (int i = 0; i < communicators.size(); i++) {
            CommunicatorTotals totals = communicators.get(i);
            if (totals.comm == comm && totals.rank == rank) {
                return totals;
            }
        }
        if (!Limits.makeRoom(communicators, Limits.COMMUNICATORS_PER_PROCESS, totals -> totals.lastHeard, now)) {
            return null;
        }
        CommunicatorTotals totals = new CommunicatorTotals();
        totals.comm = comm;
        totals.rank = rank;
        communicators.add(totals);
        reshaped = true;
        return totals;
    }

    private boolean isNew(Operations operations, int i, OperationName name, CommunicatorTotals totals) {
        long seq = operations.seqOrPeer(i);
        long hash = Hashes.mix(totals.comm + name.code(), seq + operations.enqueued(i));
        if (operations.timing(i) == Timing.RECLAIMED) {
            return reclaimedTail.place(operations.enqueued(i), hash) == Tail.Place.NEW;
        }
        Tail.Place place = timedTail.place(operations.end(i), hash);
        boolean clockWentBack = place == Tail.Place.TOO_OLD
                && lastEnd - operations.end(i) > SECOND
                && isMarked(name)
                && totals.timed > 0
                && operations.bytes(i) > SMALL_BYTES
                && !totals.sequence(name).isBeyond(seq);
        if (clockWentBack) {
            restartClock();
            place = timedTail.place(operations.end(i), hash);
        }
        return place == Tail.Place.NEW;
    }

    private void restartClock() {
        timedTail = new Tail();
        reclaimedTail = new Tail();
        lastEnd = 0;
        lastCoarseEnd = 0;
        latest = 0;
        // No peer has this term, so the slice that holds the jump is compared with none.
        pattern += Hashes.mix(work, inside);
    }

    private void addReclaimed(long enqueued, long reclaimedAt) {
        long held = reclaimedAt - enqueued;
        if (held < reclaimTimeout * 9 / 10) {
            earlyReclaimAt = Math.max(earlyReclaimAt, reclaimedAt);
        } else {
            // The shortest full wait, since a busy host can only lengthen it.
            reclaimTimeout = reclaimTimeout == 0 ? held : Math.min(reclaimTimeout + SECOND / 100, held);
        }
        latest = Math.max(latest, enqueued);
    }

    private void addTimed(
            Operations operations, int i, OperationName name, boolean isSmall, CommunicatorTotals totals) {
        long start = operations.start(i);
        long end = operations.end(i);
        latest = Math.max(latest, end);
        work += lastEnd == 0 ? 0 : Math.max(0, start - lastEnd);
        lastEnd = Math.max(lastEnd, end);
        if (isSmall) {
            small++;
            return;
        }
        coarseWork += lastCoarseEnd == 0 ? 0 : Math.max(0, start - lastCoarseEnd);
        lastCoarseEnd = Math.max(lastCoarseEnd, end);
        inside += end - start;
        if (name == OperationName.RECV) {
            // Receives are sampled, so they stay out of the pattern.
            totals.timedReceives++;
            return;
        }
        pattern += Hashes.mix(name.code(), 1);
        if (name == OperationName.SEND) {
            return;
        }
        totals.timed++;
        totals.proxied += operations.timing(i) == Timing.PROXY ? 1 : 0;
        totals.queued += end - operations.enqueued(i);
        totals.inside += end - start;
        if (isMarked(name) && totals.sequence(name).advance(operations.seqOrPeer(i), end)) {
            mark(totals, totals.sequence(name).markId(name.code()), end);
        }
    }

    /** Only these end at one moment on all ranks. */
    private static boolean isMarked(OperationName name) {
        return name == OperationName.ALL_REDUCE
                || name == OperationName.ALL_GATHER
                || name == OperationName.REDUCE_SCATTER;
    }

    private void mark(CommunicatorTotals totals, long id, long end) {
        long elsewhere = inside - totals.inside;
        marks.add(new Mark(
                totals.comm, id, end, work, coarseWork, small, pattern, totals.timed, totals.queued, elsewhere));
    }

    List<Mark> takeMarks() {
        if (marks.isEmpty()) {
            return List.of();
        }
        List<Mark> taken = marks;
        marks = new ArrayList<>(4);
        return taken;
    }

    ProcessDigest.@Nullable Activity takeActivity(long now) {
        if (!active) {
            return null;
        }
        active = false;
        List<CommunicatorActivity> used = new ArrayList<>(2);
        for (CommunicatorTotals totals : communicators) {
            if (totals.lastHeard == now) {
                used.add(totals.calls.activity(totals.comm));
            }
        }
        return new ProcessDigest.Activity(
                latest, step.micros(latest), reclaimTimeout > 0, earlyReclaimAt >= latest, used);
    }

    /** The communicators used since {@code since}; none unless they are due or their shape changed. */
    List<Usage> takeUsages(boolean due, long since) {
        if (!due && !reshaped) {
            return List.of();
        }
        reshaped = false;
        List<Usage> usages = new ArrayList<>(communicators.size());
        for (CommunicatorTotals totals : communicators) {
            if (totals.lastHeard >= since) {
                usages.add(totals.usage());
            }
        }
        return usages;
    }

    void forgetCommunicatorsIdleSince(long time) {
        communicators.removeIf(totals -> totals.lastHeard < time);
    }
}
