package dev.laggard.capture;

import dev.laggard.capture.ClockOffsetEstimator.Clock;
import dev.laggard.settings.Durations;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Puts a workload's files on one time line, that of most of its hosts.
 *
 * <ol>
 *   <li>A collective ends at nearly the same moment on all its ranks. {@link ClockOffsetEstimator} compares the times
 *       that hosts give to the same ends, which yields their offsets from each other.
 *   <li>A host that shares no timed collective is compared by its enqueue times and heartbeat counters. Those differ
 *       between healthy ranks too, so they correct only a large offset.
 *   <li>The largest set of hosts that agree is taken to be right. If three hosts put an end at 12:00:00 and a fourth at
 *       12:05:00, the fourth's lines arrive five minutes before their own times.
 * </ol>
 *
 * <p>Old releases of CoMMA count time from the start of the process. There each process is a clock of its own.
 */
final class Clocks {
    /** Ranks see a collective end some milliseconds apart, so less than this is no offset. */
    private static final long MIN_FINE_OFFSET_MICROS = Durations.SECOND / 10;
    /** A smaller correction moves a line by at most two batches, and is not reported. */
    private static final long MIN_NOTED_MICROS = 2 * Durations.SECOND;
    /** A rank's CPU may enqueue a whole step ahead of its peers, so this allows for a long step. */
    private static final long MIN_ROUGH_OFFSET_MICROS = 30 * Durations.SECOND;

    /**
     * A file, ready to be merged.
     *
     * @param offset what its clock is ahead by, in microseconds
     * @param relative its times count from its process's start, and are to be moved by the error as well
     * @param start the earliest arrival of its lines
     */
    record Aligned(PlacedFile file, long offset, boolean relative, long start) {}

    private Clocks() {}

    static List<Aligned> align(List<PlacedFile> files) {
        Map<String, List<PlacedFile>> workloads = new LinkedHashMap<>();
        for (PlacedFile file : files) {
            workloads
                    .computeIfAbsent(file.source().workload(), unused -> new ArrayList<>())
                    .add(file);
        }
        List<Aligned> timed = new ArrayList<>();
        workloads.values().forEach(workload -> timed.addAll(alignWorkload(workload)));
        Map<String, Long> starts = new HashMap<>();
        timed.forEach(one -> starts.merge(one.file().source().workload(), one.start(), Math::min));
        long earliest = starts.isEmpty() ? 0 : Collections.min(starts.values());
        List<Aligned> all = new ArrayList<>(timed);
        for (PlacedFile file : files) {
            if (!file.sample().hasTime()) {
                all.add(new Aligned(
                        file, 0, false, starts.getOrDefault(file.source().workload(), earliest)));
            }
        }
        all.sort(Comparator.comparing(Aligned::file, PlacedFile.BY_PROCESS));
        return all;
    }

    private static List<Aligned> alignWorkload(List<PlacedFile> files) {
        List<PlacedFile> dated = new ArrayList<>();
        List<PlacedFile> relative = new ArrayList<>();
        for (PlacedFile file : files) {
            if (file.sample().hasTime()) {
                (file.sample().countsFromProcessStart() ? relative : dated).add(file);
            }
        }
        Map<String, Long> offsets = offsets(dated);
        List<Aligned> aligned = new ArrayList<>();
        Set<String> noted = new HashSet<>();
        long firstSign = Long.MAX_VALUE;
        for (PlacedFile file : dated) {
            long offset = offsets.getOrDefault(clockOf(file), 0L);
            aligned.add(new Aligned(file, offset, false, file.sample().start() - offset));
            firstSign = Math.min(firstSign, file.sample().firstSign() - offset);
            if (Math.abs(offset) >= MIN_NOTED_MICROS && noted.add(clockOf(file))) {
                String offBy = Durations.describe(Math.abs(offset)) + (offset > 0 ? " ahead" : " behind");
                file.log().note("Clocks that differ from the rest were corrected", clockOf(file) + " (" + offBy + ")");
            }
        }
        aligned.addAll(anchor(relative, dated.isEmpty() ? 0 : firstSign));
        return aligned;
    }

    /** The process that started first is taken to have started at {@code firstStart}. */
    private static List<Aligned> anchor(List<PlacedFile> relative, long firstStart) {
        Map<String, Long> offsets = offsets(relative);
        long oldest = offsets.values().stream().reduce(0L, Math::max);
        List<Aligned> aligned = new ArrayList<>();
        for (PlacedFile file : relative) {
            long offset = offsets.getOrDefault(clockOf(file), 0L) - oldest - firstStart;
            aligned.add(new Aligned(file, offset, true, file.sample().start() - offset));
            String what = firstStart == 0
                    ? "Times count from the start of each process, so dates in 1970 mean time since the job began"
                    : "Times count from the start of each process, and were dated by the other files";
            file.log().note(what, file.found().shown());
        }
        return aligned;
    }

    private static String clockOf(PlacedFile file) {
        String instance = file.source().instance();
        return file.sample().countsFromProcessStart()
                ? instance + "/" + file.source().scope() + "/" + file.source().pid()
                : instance;
    }

    private static Map<String, Long> offsets(List<PlacedFile> files) {
        Map<String, Long> starts = new HashMap<>();
        ClockOffsetEstimator fine = new ClockOffsetEstimator();
        for (PlacedFile file : files) {
            starts.merge(clockOf(file), file.sample().start(), Math::min);
            file.sample().syncPoints().forEachEnd(fine.seenBy(clockOf(file)));
        }
        Map<String, Long> offsets = offsets(fine, starts, 0, MIN_FINE_OFFSET_MICROS);
        if (offsets.size() < starts.size()) {
            ClockOffsetEstimator rough = new ClockOffsetEstimator();
            long uncertainty = 0;
            for (PlacedFile file : files) {
                file.sample().syncPoints().forEachEnqueue(rough.seenBy(clockOf(file)));
                uncertainty = Math.max(uncertainty, file.sample().syncPoints().uncertainty());
            }
            offsets(rough, starts, uncertainty, MIN_ROUGH_OFFSET_MICROS + uncertainty)
                    .forEach(offsets::putIfAbsent);
        }
        return offsets;
    }

    private static Map<String, Long> offsets(
            ClockOffsetEstimator estimator, Map<String, Long> starts, long uncertainty, long minOffset) {
        Map<String, Long> offsets = new HashMap<>();
        List<List<Clock>> groups = estimator.groups();
        long usualStart = groups.isEmpty() ? 0 : ClockOffsetEstimator.median(List.copyOf(starts.values()));
        for (List<Clock> group : groups) {
            // Of two hosts that disagree, the right one is that which starts when the rest of the workload does.
            Clock right = Collections.min(
                    ClockOffsetEstimator.majorities(group, uncertainty),
                    Comparator.comparingLong(clock -> Math.abs(starts.getOrDefault(clock.name(), 0L) - usualStart)));
            for (Clock clock : group) {
                long offset = clock.ahead() - right.ahead();
                offsets.put(clock.name(), Math.abs(offset) < minOffset ? 0 : offset);
            }
        }
        return offsets;
    }
}
