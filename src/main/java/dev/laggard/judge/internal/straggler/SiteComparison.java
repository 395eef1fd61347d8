package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.PeerGroup;
import dev.laggard.track.internal.CallSite;
import dev.laggard.track.internal.WorkSample;
import org.jspecify.annotations.Nullable;

/**
 * Measures how much longer one rank took for its own work than a reference did, call site by call site.
 *
 * <p>After a call that the GPU waits for, work is the gap to the next call. After one that overlaps compute, work is the
 * call and the gap together: from one arrival to the next. A rank that is behind therefore shows its lag once, where it
 * arose, and not again in every overlapped call that follows. Three checks keep waiting from being read as work:
 *
 * <ul>
 *   <li>an overlapped site counts for no more than its gap alone;
 *   <li>all sites together count for no more than all gaps together;
 *   <li>what the rank waited beyond its peers in blocking calls is taken off, since it is late by that much for no fault
 *       of its own.
 * </ul>
 */
final class SiteComparison {
    /** A site that takes less of the time than this is too noisy to stand for others. */
    private static final double MIN_SITE_SHARE = 0.02;
    /** Sites that show only the node's arrival are left out where the others cover this part of a rank's gaps. */
    private static final double ENOUGH_EXACT = 0.3;
    /** Healthy ranks' times in one call differ by up to about this part. Tuned on the scorecard. */
    private static final double WAIT_NOISE = 0.3;
    /** One site's data can be this many times as uneven as a rank's data is in all. */
    private static final double DATA_MARGIN = 2;

    /**
     * The reference's mean times at one site.
     *
     * @param inFlight NaN if it is not of a like burst of calls
     */
    record Usual(double gap, double inFlight) {}

    interface Baseline {
        /** Null for a site that it lacks. */
        @Nullable
        Usual at(CallSite site, boolean blocks);
    }

    /**
     * All are parts of the sample's span.
     *
     * @param lost the excess at the sites that could be compared
     * @param estimate the same, extended to sites where the reference's calls were queued and showed nothing
     * @param own its work at the sites that could be compared
     * @param waited its time beyond the reference's in blocking calls
     * @param beyondData the excess at sites where it is more than its share of all-to-all data could bring about
     */
    record Excess(double lost, double estimate, double own, double waited, double beyondData) {
        /** With some of a positive excess excused. */
        Excess less(double excused) {
            double part = Math.max(0, Math.min(excused, lost));
            return new Excess(lost - part, estimate - part, own, waited, beyondData);
        }

        /** With its waiting, and this much more of it, taken off. */
        Excess afterWaiting(double more) {
            return new Excess(lost, estimate, own, waited + more, beyondData).less(waited + more);
        }

        /** No further from zero than {@code bound}, and zero if that is on the other side. */
        Excess within(double bound) {
            double least = smaller(lost, bound);
            return new Excess(least, least > 0 ? Math.min(estimate, bound) : least, own, waited, beyondData);
        }
    }

    private SiteComparison() {}

    static Excess measure(WorkSample sample, PeerGroup group, Baseline reference) {
        double span = (double) sample.span();
        boolean skipsNodeSites = hasExactSites(sample);
        double lost = 0;
        double own = 0;
        double waited = 0;
        double uncompared = 0;
        double beyondData = 0;
        double leastRatio = Double.POSITIVE_INFINITY;
        for (CallSite site : sample.sites()) {
            if (site.count() == 0) {
                continue;
            }
            boolean blocks = group.blocks(site);
            Usual usual = skipsNodeSites && site.isNodeArrival() ? null : reference.at(site, blocks);
            double work = (double) (site.gap() + (blocks ? 0 : site.inFlight()));
            if (usual == null) {
                uncompared += work;
                continue;
            }
            double inGap = (double) site.gap() - site.count() * usual.gap();
            double inFlight = (double) site.inFlight() - site.count() * usual.inFlight();
            double excess = blocks ? inGap : smaller(inGap, inGap + inFlight);
            lost += excess;
            beyondData +=
                    blocks ? Math.max(0, excess - DATA_MARGIN * sample.counts().dataShare() * work) : 0;
            own += work;
            waited += blocks && inFlight > WAIT_NOISE * site.count() * usual.inFlight() ? inFlight : 0;
            leastRatio = work < MIN_SITE_SHARE * span ? leastRatio : Math.min(leastRatio, excess / work);
        }
        // A slow GPU is slow at every site, and a slow host at one, so the least ratio is what carries over.
        double carried = leastRatio > 0 && Double.isFinite(leastRatio) ? leastRatio * uncompared : 0;
        return new Excess(lost / span, (lost + carried) / span, own / span, waited / span, beyondData / span);
    }

    /** The least part of its work that is excess at any sizeable site after a blocking call, or 0 if there is none. */
    static double leastRatio(WorkSample sample, PeerGroup group, Baseline reference) {
        double least = Double.POSITIVE_INFINITY;
        for (CallSite site : sample.sites()) {
            Usual usual = site.gap() < MIN_SITE_SHARE * sample.span() ? null : reference.at(site, group.blocks(site));
            least = usual == null ? least : Math.min(least, 1 - site.count() * usual.gap() / site.gap());
        }
        return Double.isFinite(least) ? least : 0;
    }

    /** The part of its time that a rank is at work, under overlapped calls too. */
    static double workShare(WorkSample sample, PeerGroup group) {
        long work = sample.gap();
        for (CallSite site : sample.sites()) {
            work += group.blocks(site) ? 0 : site.inFlight();
        }
        return Math.min(1, (double) work / sample.span());
    }

    /** Whether enough of its gaps end at its own GPU's arrival, rather than at its node's. */
    static boolean hasExactSites(WorkSample sample) {
        long exact = 0;
        for (CallSite site : sample.sites()) {
            exact += site.isNodeArrival() ? 0 : site.gap();
        }
        return (double) exact >= ENOUGH_EXACT * (double) sample.gap();
    }

    /** The one nearer to zero, or zero if they disagree in sign. */
    private static double smaller(double a, double b) {
        return a * b <= 0 ? 0 : Math.abs(a) < Math.abs(b) ? a : b;
    }
}
