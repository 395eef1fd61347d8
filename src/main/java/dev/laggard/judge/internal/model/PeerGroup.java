package dev.laggard.judge.internal.model;

import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.NoiseModel;
import dev.laggard.track.internal.CallSite;
import dev.laggard.track.internal.WorkSample;
import java.util.Collections;
import java.util.Comparator;
import java.util.SortedMap;
import java.util.TreeMap;

/** What has been learned of the ranks of a job that do the same work, such as those of one pipeline stage. */
public final class PeerGroup {
    /** Room for the sites of training and of evaluation, and for the ways in which bursts of calls can merge. */
    private static final int MAX_SITES = 4 * WorkSample.MAX_SITES;

    private static final int IMBALANCE_MEMORY = 16;

    private final NoiseModel workNoise = new NoiseModel();
    private final NoiseModel latenessNoise = new NoiseModel();
    private final SortedMap<Integer, SiteHistory> sites = new TreeMap<>();
    private final NoiseModel speedNoise = new NoiseModel();
    private final SortedMap<Integer, PairHistory> pairs = new TreeMap<>();
    private final Cusum drift = new Cusum();
    private double imbalance;
    private long measuredAt;

    public SiteHistory site(int key) {
        SiteHistory site = sites.get(key);
        if (site == null) {
            if (sites.size() >= MAX_SITES) {
                sites.values().remove(Collections.min(sites.values(), Comparator.comparingLong(SiteHistory::lastSeen)));
            }
            site = new SiteHistory();
            sites.put(key, site);
        }
        return site;
    }

    public PairHistory pair(int pair, long now) {
        if (pairs.size() >= WorkSample.MAX_SITES && !pairs.containsKey(pair)) {
            pairs.values().remove(Collections.min(pairs.values(), Comparator.comparingLong(each -> each.lastSeen)));
        }
        PairHistory history = pairs.computeIfAbsent(pair, key -> new PairHistory());
        history.lastSeen = now;
        return history;
    }

    /** Whether the GPU waits for the call before the site's gap. Without evidence it is taken not to, which blames less. */
    public boolean blocks(CallSite site) {
        SiteHistory history = sites.get(site.key());
        return history != null && history.blocks();
    }

    /** The mean gap at a site while the job was healthy, or 0 if that is not known. */
    public double pastGap(CallSite site) {
        SiteHistory history = sites.get(site.key());
        return history == null ? 0 : history.pastGap();
    }

    public NoiseModel workNoise() {
        return workNoise;
    }

    public NoiseModel speedNoise() {
        return speedNoise;
    }

    public NoiseModel latenessNoise() {
        return latenessNoise;
    }

    /** The test of the whole group against its own past. */
    public Cusum drift() {
        return drift;
    }

    public void addImbalance(double share, long at) {
        measuredAt = at;
        imbalance += (share - imbalance) / Math.min(IMBALANCE_MEMORY, 1 + workNoise.windows());
    }

    public long measuredAt() {
        return measuredAt;
    }

    /** The part of the time lost to waiting for whichever healthy rank had most work. */
    public double imbalance() {
        return imbalance;
    }
}
