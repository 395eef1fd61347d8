package dev.laggard.judge.internal.model;

import dev.laggard.judge.internal.stats.Quantiles;
import java.util.ArrayList;
import java.util.List;

/** How long a communicator's recent slices took for their collectives: the job's speed. */
public final class Throughput {
    private static final int MOST = 256;
    private static final int MIN_FOR_BASELINE = 4;
    private static final int BASELINE = 96;
    /** A slice this many times slower than usual holds a pause. */
    private static final double PAUSE = 3;

    /** @param at when it reached the judge, which is CoMMA's delay after {@code ended} */
    public record Lap(long at, long ended, long wall, long collectives) {
        double perCollective() {
            return (double) wall / collectives;
        }
    }

    private final List<Lap> laps = new ArrayList<>();

    public void add(Lap lap) {
        if (laps.size() >= MOST) {
            laps.remove(0);
        }
        laps.add(lap);
    }

    public List<Lap> after(long time) {
        return laps.stream().filter(lap -> lap.at() > time).toList();
    }

    public boolean isKnown(long time) {
        return laps.size() >= MIN_FOR_BASELINE && laps.get(MIN_FOR_BASELINE - 1).at() <= time;
    }

    /** Microseconds for each collective up to a time, or NaN if too little is known. */
    public double before(long time) {
        List<Lap> earlier = laps.stream().filter(lap -> lap.at() <= time).toList();
        List<Lap> latest = earlier.subList(Math.max(0, earlier.size() - BASELINE), earlier.size());
        return isKnown(time) ? trend(latest) : Double.NaN;
    }

    /** The same since a time. */
    public double since(long time) {
        List<Lap> later = after(time);
        return later.isEmpty() ? Double.NaN : perCollective(later);
    }

    private static double perCollective(List<Lap> some) {
        double wall = 0;
        double collectives = 0;
        for (Lap lap : withoutPauses(some)) {
            wall += (double) lap.wall();
            collectives += (double) lap.collectives();
        }
        return wall / collectives;
    }

    /**
     * Collectives are uneven within a step and slices end anywhere in it, so one span's pace is off by up to a step.
     * The median over all long spans is not.
     */
    private static double trend(List<Lap> some) {
        List<Lap> usual = withoutPauses(some);
        int shortest = (usual.size() + 1) / 2;
        List<Lap> spans = new ArrayList<>();
        for (int from = 0; from + shortest <= usual.size(); from++) {
            long wall = 0;
            long collectives = 0;
            for (int to = from; to < usual.size(); to++) {
                wall += usual.get(to).wall();
                collectives += usual.get(to).collectives();
                if (to - from + 1 >= shortest) {
                    spans.add(new Lap(0, 0, wall, collectives));
                }
            }
        }
        return Quantiles.sampled(spans, Lap::perCollective).median();
    }

    private static List<Lap> withoutPauses(List<Lap> some) {
        double limit = PAUSE * Quantiles.sampled(some, Lap::perCollective).median();
        return some.stream().filter(lap -> lap.perCollective() <= limit).toList();
    }
}
