package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.track.internal.CallSite;
import dev.laggard.track.internal.WorkSample;
import java.util.Map;

/** Turns a window's measurements into what a {@link Cusum} tests. */
final class Readings {
    /** An excess is measured against at least this part of the time, so that a difference in almost nothing is nothing. */
    private static final double MIN_BASE = 0.5;
    /** A rank that waited in one call is late in several overlapped ones after it. Tuned on the scorecard. */
    private static final double WAIT_WEIGHT = 3;

    private Readings() {}

    static Cusum.Reading ofWork(SiteComparison.Excess excess) {
        double peers = excess.own() - excess.lost();
        double base = Math.max(MIN_BASE, Math.min(excess.own(), peers));
        return new Cusum.Reading(logRatio(excess.lost(), base), excess.estimate(), excess.own(), peers);
    }

    /** A rank that arrives last has its calls in flight for the shortest time. */
    static Cusum.Reading ofArrivals(WorkSample sample, double gapExcess, double waited) {
        double inFlight = 1 - (double) sample.gap() / sample.span();
        double late = gapExcess > 0 ? Math.max(0, gapExcess - WAIT_WEIGHT * waited) : gapExcess;
        return ofLateness(inFlight, inFlight + late);
    }

    /**
     * All ranks end a collective together, so the one that had it enqueued for the shortest time came last.
     *
     * @param group the sums of the rank and its peers, by {@link CallSite#pair}
     */
    static Cusum.Reading ofEnqueues(WorkSample sample, Map<Integer, CallSite> group) {
        double own = 0;
        double peers = 0;
        for (CallSite site : sample.byPair().values()) {
            CallSite all = group.getOrDefault(site.pair(), site);
            int others = all.collectives() - site.collectives();
            if (others > 0) {
                own += (double) site.queued();
                peers += (double) (all.queued() - site.queued()) * site.collectives() / others;
            }
        }
        return ofLateness(own / (double) sample.span(), peers / (double) sample.span());
    }

    /** The work that makes a rank late is unseen, and may be all of the time. */
    private static Cusum.Reading ofLateness(double own, double peers) {
        return new Cusum.Reading(logRatio(peers - own, 1), peers - own, own, peers);
    }

    /** As far below zero for a faster rank as above it for a slower one. */
    private static double logRatio(double difference, double base) {
        return Math.signum(difference) * Math.log1p(Math.abs(difference) / base);
    }
}
