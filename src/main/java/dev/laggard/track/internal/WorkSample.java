package dev.laggard.track.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A process's timed calls that ended in some whole seconds of its clock. Times are microseconds.
 *
 * @param startTs the first of those seconds
 * @param span from the end of the call before the first to the end of the last
 * @param gap the part of that with no call in flight
 * @param sites in the order of their keys
 */
public record WorkSample(long startTs, long span, long gap, long longestGap, CallCounts counts, List<CallSite> sites) {
    /** A model's layers repeat, so a step has few kinds of gap. More than this are left out. */
    public static final int MAX_SITES = 64;

    public WorkSample shifted(long micros) {
        return new WorkSample(startTs + micros, span, gap, longestGap, counts, sites);
    }

    /** The sites summed by their {@link CallSite#pair}. */
    public Map<Integer, CallSite> byPair() {
        Map<Integer, CallSite> pairs = new LinkedHashMap<>();
        sites.forEach(site -> pairs.merge(site.pair(), site, CallSite::plus));
        return pairs;
    }

    public WorkSample plus(WorkSample later) {
        return new WorkSample(
                startTs,
                span + later.span,
                gap + later.gap,
                Math.max(longestGap, later.longestGap),
                counts.plus(later.counts),
                merge(sites, later.sites));
    }

    private static List<CallSite> merge(List<CallSite> some, List<CallSite> others) {
        List<CallSite> merged = new ArrayList<>(Math.max(some.size(), others.size()));
        int i = 0;
        int j = 0;
        while ((i < some.size() || j < others.size()) && merged.size() < MAX_SITES) {
            int order = i == some.size()
                    ? 1
                    : j == others.size()
                            ? -1
                            : Integer.compare(some.get(i).key(), others.get(j).key());
            merged.add(
                    order < 0
                            ? some.get(i++)
                            : order > 0 ? others.get(j++) : some.get(i++).plus(others.get(j++)));
        }
        return merged;
    }
}
