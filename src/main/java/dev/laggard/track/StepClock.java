package dev.laggard.track;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.telemetry.OperationName;
import dev.laggard.track.internal.Lap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds a process's training steps from when it enqueues its reductions, which any of CoMMA's settings record.
 *
 * <p>The length of a step is the longest regular period of a reduction of one size. A light reduction may be for
 * logging, once in many steps, so its period counts only if the other reductions pause for a good part of it, as they
 * do during a forward pass. The job's pace is timed in laps by one recurring reduction, the marker.
 */
final class StepClock {
    private static final int SLOTS = 16;
    /** Calls closer than this are one burst, such as the buckets that a CPU enqueues ahead of its GPU. */
    private static final long SAME_BURST = SECOND / 10;
    /** NCCL's watchdog would end a job with longer steps. */
    private static final long MAX_STEP = 600 * SECOND;
    /** Under PyTorch's 25 MiB gradient buckets, and over any vector of statistics. */
    private static final long MIN_HEAVY_BYTES = 16 << 20;
    /** A thread that monitors a job reduces no more than this. */
    private static final long MAX_BYTES_OF_A_THREAD = 64 << 10;
    /** A light reduction's period is harmless as a step up to the first of these, and is cut off at the second. */
    private static final long ALWAYS_A_STEP = 4 * SECOND;

    private static final long MAX_LIGHT_STEP = 15 * SECOND;
    /** A forward pass is about a third of a step; this leaves room for the time in calls. */
    private static final int FORWARD_DIVISOR = 5;
    /** Reclaimed records come 10 s late, and CoMMA's buffer adds to that. */
    private static final long REPORTING_DELAY = 30 * SECOND;

    private static final long MIN_LAP = SECOND;
    /** Longer than most steps whose length the reductions do not show. */
    private static final long MIN_LAP_TIMEOUT = 8 * SECOND;
    /** A shorter period may be a layer's, with a forward pass that looks like a garbage collection. */
    private static final long MIN_QUICK_STEP = 2 * SECOND / 5;

    private static final long MAX_COLLECTION = 3 * SECOND / 5;
    /** The same gap varies by less than this from step to step. Tuned on the scorecard. */
    private static final double NEARLY_LONGEST = 0.8;
    /** Two gaps are alike if neither is this many times the other. */
    private static final double REGULAR = 1.5;

    private static final class Slot {
        long signature;
        boolean heavy;
        long lastSeen;
        long gap;
        long period;
        /** The longest time without any reduction since it was last seen. */
        long silence;

        // How often it and the marker have been seen, since it was first or the marker changed.
        long calls;
        long markerCallsAtFirst;

        boolean isCurrent(long time) {
            return time - lastSeen < 2 * gap + REPORTING_DELAY;
        }
    }

    private final @Nullable Slot[] slots = new Slot[SLOTS];
    private long lastReduction;

    /** The marker's signature, or 0 while any call will do because there are no reductions. */
    private long marker;

    private long markerKind;

    private boolean markerIsHeavy;
    private long markerSeen;
    private long markerCalls;
    private long lapStart;
    private long lapCalls;
    private long longestInLap;
    private long longestInLastLap;
    private long callsInLastLap;
    /** The calls of two laps in a row that were alike, and the least gap that such a lap has ended with. */
    private long beatCalls;

    private long beatGap;

    private transient List<Lap> laps = List.of();

    void add(long comm, OperationName name, long bytes, long enqueued) {
        if (name != OperationName.ALL_REDUCE && name != OperationName.REDUCE_SCATTER) {
            if (marker == 0 && name != OperationName.RECV) {
                tickMarker(0, enqueued);
            }
            return;
        }
        noteSilence(enqueued);
        long kind = Hashes.mix(name.code(), bytes);
        boolean heavy = name == OperationName.REDUCE_SCATTER || bytes >= MIN_HEAVY_BYTES;
        // Gradients stay the same when a communicator is rebuilt, but any thread may reduce a few bytes.
        long signature = bytes > MAX_BYTES_OF_A_THREAD || heavy ? kind : Hashes.mix(comm, kind);
        Slot slot = recur(signature, heavy, enqueued);
        if (slot != null && signature != marker && isBetterMarker(slot, kind, enqueued)) {
            marker = signature;
            markerKind = kind;
            markerIsHeavy = heavy;
            lapStart = 0;
            beatCalls = 0;
            for (Slot each : slots) {
                if (each != null) {
                    each.calls = 0;
                    each.markerCallsAtFirst = markerCalls;
                }
            }
        }
        if (signature == marker) {
            tickMarker(kind, enqueued);
        }
    }

    private void noteSilence(long time) {
        if (time - lastReduction > SAME_BURST) {
            for (Slot slot : slots) {
                if (slot != null) {
                    slot.silence = Math.max(slot.silence, time - lastReduction);
                }
            }
        }
        lastReduction = Math.max(lastReduction, time);
    }

    /** Returns the reduction's slot if it has been seen before. */
    private @Nullable Slot recur(long signature, boolean heavy, long time) {
        int index = indexOf(signature, time);
        Slot slot = index < 0 ? null : slots[index];
        if (slot == null || slot.signature != signature) {
            if (index >= 0) {
                Slot fresh = new Slot();
                fresh.signature = signature;
                fresh.heavy = heavy;
                fresh.lastSeen = time;
                fresh.markerCallsAtFirst = markerCalls;
                slots[index] = fresh;
            }
            return null;
        }
        long gap = time - slot.lastSeen;
        if (gap > SAME_BURST) {
            long shorter = Math.min(gap, slot.gap);
            boolean isStep = heavy || gap <= ALWAYS_A_STEP || FORWARD_DIVISOR * slot.silence >= gap;
            if (isStep && Math.max(gap, slot.gap) < REGULAR * shorter) {
                slot.period = Math.min(shorter, heavy ? MAX_STEP : MAX_LIGHT_STEP);
            }
            slot.gap = gap;
            slot.silence = 0;
        }
        slot.lastSeen = time;
        slot.calls++;
        return slot;
    }

    /** Its slot, else an empty or abandoned one, else -1. */
    private int indexOf(long signature, long time) {
        int free = -1;
        for (int i = 0; i < SLOTS; i++) {
            Slot slot = slots[i];
            if (slot == null) {
                return i;
            }
            if (slot.signature == signature) {
                return i;
            }
            long timeout = slot.gap == 0 ? MAX_STEP / 4 : 4 * slot.gap + REPORTING_DELAY;
            free = Math.abs(time - slot.lastSeen) > timeout ? i : free;
        }
        return free;
    }

    /** Gradients are reduced only in training steps, so a heavy reduction is best, and of those the rarest. */
    private boolean isBetterMarker(Slot slot, long kind, long time) {
        if (marker == 0) {
            // Other calls time the steps better than a rare barrier does.
            return slot.heavy || slot.gap <= MAX_LIGHT_STEP || time - markerSeen > MAX_LIGHT_STEP;
        }
        if (slot.heavy != markerIsHeavy) {
            return slot.heavy;
        }
        // By counts, which unlike times stay the same when the job slows.
        boolean isRarer = slot.period > 0 && markerCalls - slot.markerCallsAtFirst > 2 * (slot.calls + 1);
        // The same call in another communicator is the marker, rebuilt.
        long patience = kind == markerKind ? 0 : REPORTING_DELAY;
        return isRarer || time - markerSeen > patience + 2 * Math.max(slot.gap, stepMicros(time));
    }

    /** A lap ends after the longest gap between the marker's calls, which is at the same place in every step. */
    private void tickMarker(long kind, long time) {
        long gap = time - markerSeen;
        markerSeen = time;
        markerCalls++;
        lapCalls++;
        long micros = time - lapStart;
        if (lapStart != 0 && micros > -REPORTING_DELAY) {
            longestInLap = Math.max(longestInLap, gap);
            boolean atLongest = gap >= NEARLY_LONGEST * Math.max(longestInLap, longestInLastLap);
            // A garbage collection makes a longer gap than any that follows it.
            boolean onBeat = beatCalls > 0 && lapCalls % beatCalls == 0 && gap >= NEARLY_LONGEST * beatGap;
            if (micros < MIN_LAP || !(atLongest || onBeat || endsQuickStep(gap, time) || micros >= lapTimeout(time))) {
                return;
            }
            if (atLongest && beatCalls > 0 && lapCalls % beatCalls != 0 && beatCalls % lapCalls != 0) {
                // The longest gap is off the beat, which was therefore part of a step only.
                beatCalls = 0;
            } else if (atLongest && lapCalls == callsInLastLap) {
                beatGap = Math.min(Math.min(gap, longestInLastLap), lapCalls == beatCalls ? beatGap : gap);
                beatCalls = lapCalls;
            }
            callsInLastLap = lapCalls;
            longestInLastLap = longestInLap;
            laps = laps.isEmpty() ? new ArrayList<>(1) : laps;
            laps.add(new Lap(kind, time, micros, lapCalls));
        }
        lapStart = time;
        lapCalls = 0;
        longestInLap = 0;
    }

    /** Quick steps collect garbage too often to find a beat in, but no gap is then much longer than a step. */
    private boolean endsQuickStep(long gap, long time) {
        long step = stepMicros(time);
        return step >= MIN_QUICK_STEP
                && step <= MIN_LAP
                && gap >= NEARLY_LONGEST * step
                && Math.max(longestInLap, longestInLastLap) <= step + MAX_COLLECTION;
    }

    /** After a pause, no gap is as long again. */
    private long lapTimeout(long time) {
        return Math.max(MIN_LAP_TIMEOUT, 2 * stepMicros(time));
    }

    /** The length of a step, or 0 while unknown. */
    long stepMicros(long time) {
        long longest = 0;
        for (Slot slot : slots) {
            if (slot != null && slot.isCurrent(time)) {
                longest = Math.max(longest, slot.period);
            }
        }
        return longest;
    }

    /** Calls are missing, so the open lap would seem slow. */
    void dropLap() {
        lapStart = 0;
    }

    List<Lap> takeLaps() {
        List<Lap> taken = laps;
        laps = List.of();
        return taken;
    }
}
