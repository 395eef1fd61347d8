package dev.laggard.capture;

import dev.laggard.settings.Durations;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/**
 * Estimates the offsets between clocks from the sync points that they share.
 *
 * <p>It is a breadth-first search. The first clock has offset 0, and gives each of its sync points a reference time. A
 * clock that has seen three points with a reference time is ahead by the median difference. Its other points then get
 * reference times too, which reaches hosts that share no communicator with the first. The clocks that one search
 * reaches are a group.
 */
final class ClockOffsetEstimator {
    /** The fewest values whose median ignores one outlier. */
    private static final int MIN_SYNC_POINTS = 3;
    /** Clocks this close count as agreeing. Hosts under NTP are within milliseconds. */
    private static final long AGREEMENT_MICROS = 2 * Durations.SECOND;

    private final Map<String, Clock> clocks = new LinkedHashMap<>();
    private final Map<Long, List<Clock>> observers = new HashMap<>();

    /** A clock, and how far ahead it is of the others in its group. */
    static final class Clock {
        private final String name;
        private final Map<Long, Long> times = new LinkedHashMap<>();
        private final List<Long> differences = new ArrayList<>();
        private boolean reached;
        private long ahead;

        private Clock(String name) {
            this.name = name;
        }

        String name() {
            return name;
        }

        long ahead() {
            return ahead;
        }
    }

    ClockSyncPoints.Visitor seenBy(String name) {
        Clock clock = clocks.computeIfAbsent(name, Clock::new);
        return (key, time) -> {
            if (clock.times.putIfAbsent(key, time) == null) {
                observers.computeIfAbsent(key, unused -> new ArrayList<>(2)).add(clock);
            }
        };
    }

    /** The groups of two or more clocks that could be compared, each sorted from the slowest. Call it once. */
    List<List<Clock>> groups() {
        List<List<Clock>> groups = new ArrayList<>();
        for (Clock first : clocks.values()) {
            List<Clock> group = first.reached ? List.of() : spreadFrom(first);
            if (group.size() > 1) {
                groups.add(group);
            }
        }
        return groups;
    }

    private List<Clock> spreadFrom(Clock first) {
        List<Clock> group = new ArrayList<>();
        List<Clock> touched = new ArrayList<>();
        Queue<Clock> waiting = new ArrayDeque<>(List.of(first));
        first.reached = true;
        for (Clock clock; (clock = waiting.poll()) != null; ) {
            clock.ahead = group.isEmpty() ? 0 : median(clock.differences);
            group.add(clock);
            for (Map.Entry<Long, Long> syncPoint : clock.times.entrySet()) {
                date(syncPoint.getKey(), syncPoint.getValue() - clock.ahead, waiting, touched);
            }
        }
        // Differences from this group's first clock mean nothing in another group.
        touched.forEach(clock -> clock.differences.clear());
        group.sort(Comparator.comparingLong(Clock::ahead));
        return group;
    }

    private void date(Long key, long time, Queue<Clock> waiting, List<Clock> touched) {
        List<Clock> others = observers.remove(key);
        for (Clock other : others == null ? List.<Clock>of() : others) {
            if (other.differences.isEmpty()) {
                touched.add(other);
            }
            other.differences.add(other.times.getOrDefault(key, time) - time);
            if (!other.reached && other.differences.size() >= MIN_SYNC_POINTS) {
                other.reached = true;
                waiting.add(other);
            }
        }
    }

    /** The middle clocks of the largest sets in a group that agree. There are several only in a tie. */
    static List<Clock> majorities(List<Clock> group, long uncertainty) {
        List<Clock> middles = new ArrayList<>();
        int most = 0;
        int from = 0;
        for (int to = 0; to < group.size(); to++) {
            while (group.get(to).ahead - group.get(from).ahead > AGREEMENT_MICROS + uncertainty) {
                from++;
            }
            if (to - from + 1 > most) {
                most = to - from + 1;
                middles.clear();
            }
            if (to - from + 1 == most) {
                middles.add(group.get((from + to) / 2));
            }
        }
        return middles;
    }

    static long median(List<Long> values) {
        List<Long> sorted = new ArrayList<>(values);
        Collections.sort(sorted);
        return sorted.get((sorted.size() - 1) / 2);
    }
}
