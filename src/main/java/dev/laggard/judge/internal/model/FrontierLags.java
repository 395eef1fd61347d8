package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How long after the first of its peers each process enqueues the same calls, as far as heartbeats prove it. One that has
 * not enqueued a call at its heartbeat is late by at least the time since another's heartbeat showed that call.
 */
public final class FrontierLags {
    /** Heartbeats are dated to within this. */
    private static final long CLOCK_ERROR = 2 * SECOND;
    /** A mean lag is over about this long: several steps, even of half a minute. */
    private static final long MEMORY = 120 * SECOND;
    /** With one mark a second, more than a minute. */
    private static final int MAX_MARKS = 64;

    /** What one process's heartbeats have shown. */
    public static final class Lag {
        private double sum;
        private double heartbeats;
        private double timesBehind;
        private double occasions;
        private long callsWhenBehind;
        private long lastAt;
        private long lastBehindAt;

        private void add(long micros, long calls, long at) {
            double kept = Math.exp((double) Math.min(0, lastAt - at) / MEMORY);
            sum = kept * sum + (double) micros;
            heartbeats = kept * heartbeats + 1;
            timesBehind = kept * timesBehind + (micros > 0 ? 1 : 0);
            // One pause, such as a checkpoint, shows at the same call in each heartbeat.
            occasions = kept * occasions + (micros > 0 && calls != callsWhenBehind ? 1 : 0);
            callsWhenBehind = micros > 0 ? calls : callsWhenBehind;
            lastAt = at;
            lastBehindAt = micros > 0 ? at : lastBehindAt;
        }

        public double meanMicros() {
            return sum / heartbeats;
        }

        /** The mean of the lags that its heartbeats have proved. */
        public double microsWhenBehind() {
            return sum / timesBehind + CLOCK_ERROR;
        }

        /** At how many different calls it has lately been behind. */
        public double occasions() {
            return occasions;
        }

        public long lastBehindAt() {
            return lastBehindAt;
        }
    }

    /** By this time some member had enqueued so many calls. */
    private record Mark(long calls, long at) {}

    /** By communicator, oldest first. */
    private final SortedMap<Long, List<Mark>> marks = new TreeMap<>();
    /** By process id. */
    private final SortedMap<Integer, Lag> lags = new TreeMap<>();

    /** Takes in the heartbeats that have arrived at this time, and says whether there were any. */
    public boolean update(TrainingJob job, long now) {
        List<TrainingProcess> heard =
                job.processes(process -> process.heartbeats().arrivedAt() == now);
        heard.stream()
                .sorted(Comparator.comparingLong(process -> process.heartbeats().sentAt()))
                .forEach(this::add);
        marks.values().removeIf(some -> now - some.get(some.size() - 1).at() > MEMORY);
        lags.values().removeIf(lag -> now - lag.lastAt > MEMORY);
        return !heard.isEmpty();
    }

    private void add(TrainingProcess process) {
        long at = process.heartbeats().sentAt();
        long lag = 0;
        long calls = 0;
        for (CommunicatorRank member : process.memberships()) {
            if (member.isListed() && !member.isClosed() && member.communicator().spansNodes()) {
                calls += member.enqueuedInAll();
                lag = Math.max(
                        lag,
                        add(
                                marks.computeIfAbsent(member.comm(), comm -> new ArrayList<>()),
                                member.enqueuedInAll(),
                                at));
            }
        }
        lags.computeIfAbsent(process.id(), id -> new Lag()).add(lag, calls, at);
    }

    /** Returns how late a member with so many calls is at least. */
    private static long add(List<Mark> known, long calls, long at) {
        for (Mark mark : known) {
            if (mark.calls() > calls) {
                return Math.max(0, at - mark.at() - CLOCK_ERROR);
            }
        }
        Mark last = known.isEmpty() ? null : known.get(known.size() - 1);
        if (last == null || (calls > last.calls() && at - last.at() >= SECOND)) {
            known.add(new Mark(calls, at));
            known.subList(0, Math.max(0, known.size() - MAX_MARKS)).clear();
        }
        return 0;
    }

    /** Null if it has sent no heartbeat lately. */
    public @Nullable Lag of(TrainingProcess process) {
        return lags.get(process.id());
    }
}
