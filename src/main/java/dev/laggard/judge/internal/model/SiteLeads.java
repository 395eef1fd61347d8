package dev.laggard.judge.internal.model;

import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.track.internal.CallSite;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The call sites at which a rank is steadily slower than all its rivals, over its last few windows.
 *
 * <p>A rank that merely runs a little behind looks slow at every overlapped call, at no cost. A site that comes once in a
 * step, such as the optimizer or the data loader, lies between calls that bring the ranks level, and does not show that.
 */
public final class SiteLeads {
    private static final int MAX_WINDOWS = 12;
    private static final int MIN_WINDOWS = 3;

    /** A site that has been missing for this many windows is no longer part of the step. */
    private static final int MAX_AGE = 10;

    /** The log of how much longer a gap must be, in three windows of four. Tuned on the scorecard, like the rest. */
    private static final double MIN_LEAD = 0.06;

    /** Leads are alike within this factor, and gaps differ in length from the next. */
    private static final double ALIKE = 1.35;

    private static final double MIN_LENGTH_RATIO = 2;

    /** A lead is constant if its quartiles are within this factor. */
    private static final double CONSTANT = 1.5;

    /** A site that takes less of the time than this is mostly the launching of kernels. */
    private static final double MIN_SHARE = 0.005;

    /** Under ring attention a healthy rank runs behind by up to this part of a step. */
    private static final double MAX_LAG = 0.005;

    /** A lead that varies counts only from this part of the time. */
    private static final double MIN_LUMP = 0.02;

    private static final double LOWER_QUARTILE = 0.25;

    private static final class Site {
        float[] leads = new float[0];
        int age;
        float share;
        float count;

        double lead(double quantile) {
            return Quantiles.sampled(IntStream.range(0, leads.length)
                            .mapToDouble(i -> leads[i])
                            .toArray())
                    .quantile(quantile);
        }

        boolean isSlower() {
            return leads.length >= MIN_WINDOWS && share >= MIN_SHARE && lead(LOWER_QUARTILE) >= MIN_LEAD;
        }

        double lostShare() {
            return -Math.expm1(-lead(0.5)) * share;
        }

        boolean isLongerButAlike(Site other) {
            double ratio = lead(0.5) / other.lead(0.5);
            return share / count >= MIN_LENGTH_RATIO * other.share / other.count && Math.max(ratio, 1 / ratio) <= ALIKE;
        }

        /** A slow GPU's lead is a factor, where a rank that waits unseen or has more data varies with that. */
        boolean isConstant() {
            return isSlower() && lead(1 - LOWER_QUARTILE) <= CONSTANT * lead(LOWER_QUARTILE);
        }
    }

    private final SortedMap<Integer, Site> sites = new TreeMap<>();
    private long windowMicros;

    public void beginWindow(long micros) {
        windowMicros = micros;
        sites.values().removeIf(site -> ++site.age > MAX_AGE);
    }

    public void add(CallSite own, double rivalsGap) {
        Site site = sites.computeIfAbsent(own.pair(), pair -> new Site());
        int kept = Math.min(site.leads.length, MAX_WINDOWS - 1);
        site.leads = Arrays.copyOfRange(site.leads, site.leads.length - kept, site.leads.length + 1);
        site.leads[kept] = (float) Math.log((double) own.gap() / own.count() / rivalsGap);
        site.share += ((float) own.gap() / windowMicros - site.share) / (kept + 1);
        site.count += (own.count() - site.count) / (kept + 1);
        site.age = 0;
    }

    /** Whether it is slower at some site that comes once in a step. */
    public boolean leadsOnceAStep(long stepMicros) {
        return onceAStep(stepMicros)
                .anyMatch(site -> site.isConstant() || (site.isSlower() && site.lostShare() >= MIN_LUMP));
    }

    /** Whether it is slower at some site by more, each time, than a rank runs behind. */
    public boolean leadsInLongGaps(long stepMicros) {
        return sites.values().stream()
                .filter(Site::isSlower)
                .anyMatch(site -> site.lostShare() * windowMicros / site.count >= MAX_LAG * stepMicros);
    }

    /** Whether a short gap and a long one are longer by the same factor. Running behind adds the same time to both. */
    public boolean growsWithTheWork() {
        List<Site> constant = sites.values().stream().filter(Site::isConstant).toList();
        return constant.stream().anyMatch(one -> constant.stream().anyMatch(other -> one.isLongerButAlike(other)));
    }

    /** Whether three sites show the same factor. More data lengthens each site by another. */
    public boolean hasOneFactor() {
        double[] leads = sites.values().stream()
                .filter(Site::isConstant)
                .mapToDouble(site -> site.lead(0.5))
                .sorted()
                .toArray();
        return IntStream.range(2, leads.length).anyMatch(i -> leads[i] <= ALIKE * leads[i - 2]);
    }

    private Stream<Site> onceAStep(long stepMicros) {
        double most = 2 * Math.max(1, (double) windowMicros / stepMicros);
        return sites.values().stream().filter(site -> site.count <= most);
    }
}
