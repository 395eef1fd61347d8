package dev.laggard.judge.internal.model;

import dev.laggard.track.internal.CallSite;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * How one rank's work at each call site compares with its peers', now and usually. Ratios are kept as logarithms. A
 * site's <i>doubt</i> is how much slower than it shows there a GPU could be.
 */
public final class SiteRatios {
    private static final int MAX_SITES = 16;
    /** A site recurs in every step, and a fault can make a step this many windows long. */
    private static final int MAX_AGE = 4;
    /** A minute or two of windows, so that a fault is found long before it is learned. */
    private static final int MEMORY = 32;
    /** A delay of the host shows at one site, and a slow GPU at this many. Sharded jobs often have just one. */
    private static final int MIN_SITES = 2;
    /** The log of a ratio that is too much for a GPU, unless another site bears it out. */
    private static final double MAX_AT_ONE_SITE = 0.8;

    /** No speed is read from a site with more doubt than this. */
    private static final double MAX_DOUBT = 0.25;

    private static final int SIGMAS = 2;

    /** A rank's habits are known after this many windows. */
    private static final int MIN_WINDOWS = 5;
    /** One window moves what is usual as if it differed by no more than this, so a fault's start is not learned. */
    private static final double MAX_LESSON = 0.05;
    /** A site's level is its mean over about this many windows. */
    private static final int RECENT = 3;
    /** A GPU that is slow from the start is told in the time from this many windows to twice as many. */
    private static final int FIRST_WINDOWS = 8;
    /** Its excess is at least this at every site, and at several within a factor of {@link #ALIKE}. */
    private static final double MIN_SLOW_START = 0.08;

    private static final double ALIKE = 1.35;

    private static final class Site {
        int pair;
        float usual;
        int windows;
        float latest;
        float growth;
        float sigma;
        float level;
        float mean;

        int age;

        double change() {
            return latest - usual;
        }

        double doubt() {
            return growth + SIGMAS * sigma;
        }

        /** At a site that is new to a rank, nothing tells a fault from its habit. */
        boolean counts() {
            return age < MAX_AGE && windows >= MIN_WINDOWS;
        }
    }

    private final List<Site> sites = new ArrayList<>(MIN_SITES);
    private float data;
    private float usualData;
    private int windows;

    /** @param dataRatio the most by which its share of all-to-all data can lengthen its work at a site */
    public void beginWindow(double dataRatio) {
        sites.forEach(site -> site.age++);
        data = (float) dataRatio;
    }

    /**
     * Returns how far the ratio is from this rank's last one there, or NaN.
     *
     * @param growth how much the site has grown for all ranks, and {@code sigma} its noise
     */
    public double add(int pair, double ratio, double growth, double sigma) {
        Site site = site(pair);
        double step = Math.abs(ratio - site.latest);
        site.mean += (float) (ratio - site.mean) / (Float.isNaN(site.latest) ? 1 : RECENT);
        site.latest = (float) ratio;
        site.growth = (float) growth;
        site.sigma = (float) sigma;
        site.level += site.windows < MIN_WINDOWS ? 0 : (float) (site.change() + growth - site.level) / RECENT;
        site.age = 0;
        return step;
    }

    private Site site(int pair) {
        for (Site site : sites) {
            if (site.pair == pair) {
                return site;
            }
        }
        if (sites.size() >= MAX_SITES) {
            sites.remove(Collections.max(sites, Comparator.comparingInt(site -> site.age)));
        }
        Site site = new Site();
        site.pair = pair;
        site.latest = Float.NaN;
        sites.add(site);
        return site;
    }

    /** Takes the present window as usual for this rank. */
    public void learn() {
        windows = Math.min(MEMORY, windows + 1);
        usualData += (data - usualData) / windows;
        for (Site site : sites) {
            if (site.age == 0) {
                site.windows = Math.min(MEMORY, site.windows + 1);
                site.usual += (float) lesson(site);
            }
        }
    }

    /**
     * Called after {@link #learn}. If the first windows showed it slower by the same factor at every site, that is no habit
     * but a GPU that was slow from the start: it is unlearned, and true is returned.
     */
    public boolean unlearnSlowStart() {
        if (windows < FIRST_WINDOWS || windows >= 2 * FIRST_WINDOWS) {
            return false;
        }
        double[] sure = sites.stream()
                .filter(site -> site.counts() && site.doubt() < MAX_DOUBT)
                .mapToDouble(site -> site.usual)
                .sorted()
                .toArray();
        if (sure.length < MIN_SITES || sure[0] < MIN_SLOW_START) {
            return false;
        }
        long alike =
                Arrays.stream(sure).filter(usual -> usual <= ALIKE * sure[0]).count();
        // Two sites may both grow with a rank's share of the data.
        boolean isSlow = alike > MIN_SITES || (alike == MIN_SITES && sure[0] - usualData >= MIN_SLOW_START);
        if (isSlow) {
            sites.forEach(site -> site.usual -= (float) sure[0]);
        }
        return isSlow;
    }

    /** At first, the ratio nearest to level is taken, since one wild window would spoil the mean of a few. */
    private static double lesson(Site site) {
        if (site.windows <= MIN_WINDOWS / 2 + 1) {
            return site.windows == 1 || Math.abs(site.latest) < Math.abs(site.usual) ? site.change() : 0;
        }
        double most = Math.max(MAX_LESSON, SIGMAS * site.sigma);
        return Math.max(-most, Math.min(most, site.change())) / (site.windows - MIN_WINDOWS / 2.0);
    }

    /**
     * How much slower than usual its GPU is: what the surest site shows, if no other denies it. NaN if none is sure.
     *
     * @param needsTwoSites whether something other than its GPU can lengthen one
     */
    public double slowness(boolean needsTwoSites) {
        double shown = Double.NaN;
        double leastDoubt = MAX_DOUBT;
        double most = Double.POSITIVE_INFINITY;
        int current = 0;
        boolean isNodeArrival = false;
        for (Site site : sites) {
            if (site.counts()) {
                current++;
                isNodeArrival |= CallSite.isNodeArrival(site.pair);
                most = Math.min(most, site.change() + site.doubt());
                // A reading that is not new would count twice.
                shown = site.doubt() >= leastDoubt ? shown : site.age == 0 ? site.change() : Double.NaN;
                leastDoubt = Math.min(leastDoubt, site.doubt());
            }
        }
        double slowness = current < MIN_SITES && (needsTwoSites || shown > MAX_AT_ONE_SITE || isNodeArrival)
                ? Double.NaN
                : Math.min(shown, most);
        return slowness - Math.max(0, Math.min(slowness, data - usualData));
    }

    /** Whether it has lately been less than this much slower than its peers at some site, whatever its habit there. */
    public boolean anyShowsUnder(double slowness) {
        return sites.stream().anyMatch(site -> site.age < MAX_AGE && site.mean < slowness);
    }

    public boolean hasOneSite() {
        return sites.stream().filter(Site::counts).count() == 1;
    }

    /** Whether every site has lately shown at least this slowness, itself or by growing for all. */
    public boolean allShow(double slowness) {
        return sites.stream().filter(Site::counts).allMatch(site -> site.level >= slowness);
    }
}
