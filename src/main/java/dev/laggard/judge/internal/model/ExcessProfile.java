package dev.laggard.judge.internal.model;

import dev.laggard.track.internal.CallSite;
import dev.laggard.track.internal.WorkSample;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Where in the step a rank's present excess of work lies: its gaps and its peers' by call site, as parts of the time.
 * The sums are over about sixteen windows, so that a warm-up is forgotten.
 */
public final class ExcessProfile {
    private static final double KEPT = 15.0 / 16;
    /** Sites that take less of the time than this, together, are too noisy to bear another out. */
    private static final double MIN_SHARE = 0.005;
    /** A lead or lag of up to this part of a step can show again at every overlapped call, and cost nothing. */
    private static final double MAX_DRIFT = 0.02;
    /** One window counts as no more than twice as slow, so that a garbage collection does not make a site slow. */
    private static final double MAX_RATIO = 2;
    /** A site with less excess than this is the host's work, which a slow GPU does not lengthen. */
    private static final double LEVEL = 0.05;

    private static final class Site {
        double own;
        double capped;
        double peers;
        double perMicro;

        /** The part of its time there that is excess. */
        double excess() {
            return 1 - peers / capped;
        }
    }

    private final SortedMap<Integer, Site> sites = new TreeMap<>();
    private final SiteLeads leads = new SiteLeads();
    private double windows;
    private double work;
    private long windowMicros;

    /** @param workShare the part of the window that the rank was at work, under overlapped calls too */
    public void beginWindow(long micros, double workShare) {
        windowMicros = micros;
        windows = KEPT * windows + 1;
        work = KEPT * work + workShare;
        for (Site site : sites.values()) {
            site.own *= KEPT;
            site.capped *= KEPT;
            site.peers *= KEPT;
            site.perMicro *= KEPT;
        }
    }

    public void add(CallSite own, double peersMeanGap) {
        if (sites.size() < WorkSample.MAX_SITES || sites.containsKey(own.pair())) {
            Site site = sites.computeIfAbsent(own.pair(), pair -> new Site());
            double peers = peersMeanGap * own.count() / windowMicros;
            double gap = (double) own.gap() / windowMicros;
            site.own += gap;
            site.capped += Math.min(gap, MAX_RATIO * peers);
            site.peers += peers;
            site.perMicro += (double) own.count() / windowMicros;
        }
    }

    public SiteLeads leads() {
        return leads;
    }

    /** The part of the time that it loses by being slower both at its main site and at most others, as a slow GPU is. */
    public double even() {
        Site main = sites.values().stream()
                .max(Comparator.comparingDouble(site -> site.peers))
                .orElse(null);
        List<Site> rest = sites.values().stream()
                .filter(site -> site != main)
                .sorted(Comparator.comparingDouble(Site::excess))
                .toList();
        double others = rest.stream().mapToDouble(site -> site.peers).sum();
        if (main == null || others < MIN_SHARE * windows) {
            return 0;
        }
        int median = 0;
        double passed = rest.get(0).peers;
        while (2 * passed < others) {
            passed += rest.get(++median).peers;
        }
        double gaps = sites.values().stream().mapToDouble(site -> site.capped).sum();
        return Math.min(main.excess(), rest.get(median).excess()) * gaps / windows;
    }

    /** The same by the site where it shows least, of those where it does. Overlapped calls add to it at the others. */
    public double least() {
        double excess = sites.values().stream()
                .filter(site -> site.peers >= 2 * MIN_SHARE * windows && site.excess() >= LEVEL)
                .mapToDouble(Site::excess)
                .min()
                .orElse(0);
        return excess * work / windows;
    }

    /** The part of the time that it loses in long delays at one site, as a slow host does. */
    public double lumped(long stepMicros) {
        double most = sites.values().stream()
                .filter(site -> site.own - site.peers >= MAX_DRIFT * stepMicros * site.perMicro)
                .mapToDouble(site -> site.own - site.peers)
                .max()
                .orElse(0);
        return most / windows;
    }
}
