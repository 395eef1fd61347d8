package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.ExcessProfile;
import dev.laggard.judge.internal.model.PeerGroup;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.track.internal.CallSite;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The mean of a group's healthy ranks in one window.
 *
 * <p>A mean, unlike a median, leaves every rank an expected excess of zero however skewed the noise. Ranks that were
 * lately well above the group's lower quartile are left out, so that several slow nodes do not hide each other.
 */
final class Reference {
    private static final double LOWER_QUARTILE = 0.25;

    private final PeerGroup group;
    private final Map<Integer, CallSite> sites = new HashMap<>();
    private final Map<Integer, CallSite> blockingPairs = new HashMap<>();
    private final double maxLevel;
    private int ranks;
    private double gapShares;
    private double minorWaitShares;

    /** @param margin how far above the lower quartile a healthy rank's level can be */
    Reference(PeerGroup group, List<Window.Sample> peers, double margin) {
        this.group = group;
        maxLevel = margin
                + Quantiles.sampled(peers, sample -> sample.state().work().level())
                        .quantile(LOWER_QUARTILE);
        for (Window.Sample sample : peers) {
            if (includes(sample)) {
                ranks++;
                gapShares += gapShare(sample);
                minorWaitShares += minorWaitShare(sample);
                sample.sums().sites().forEach(site -> sites.merge(site.key(), site, CallSite::plus));
            }
        }
        sites.values().stream()
                .filter(group::blocks)
                .forEach(site -> blockingPairs.merge(site.pair(), site, CallSite::plus));
    }

    boolean includes(Window.Sample sample) {
        return sample.state().work().level() <= maxLevel;
    }

    SiteComparison.Excess measure(Window.Sample sample) {
        boolean leaveOut = leavesOut(sample);
        SiteComparison.Excess excess =
                SiteComparison.measure(sample.sums(), group, (site, blocks) -> usual(site, blocks, leaveOut));
        double minorWait =
                Math.max(0, sample.state().smoothMinorWait(above(minorWaitShare(sample), minorWaitShares, leaveOut)));
        return excess.within(gapExcess(sample)).afterWaiting(minorWait);
    }

    void addTo(ExcessProfile profile, Window.Sample sample) {
        profile.beginWindow(sample.sums().span(), SiteComparison.workShare(sample.sums(), group));
        for (CallSite site : sample.sums().sites()) {
            SiteComparison.Usual usual = site.count() == 0 ? null : usual(site, group.blocks(site), leavesOut(sample));
            if (usual != null) {
                profile.add(site, usual.gap());
            }
        }
    }

    /** How much more of its time than the others it had no call in flight. Under overlap this overstates its lag. */
    double gapExcess(Window.Sample sample) {
        return above(gapShare(sample), gapShares, leavesOut(sample));
    }

    /** A rank is no part of its own baseline. The only healthy one has no other, and is level by definition. */
    private boolean leavesOut(Window.Sample sample) {
        return includes(sample) && ranks > 1;
    }

    private double above(double own, double sum, boolean leaveOut) {
        return own - (leaveOut ? (sum - own) / (ranks - 1) : sum / ranks);
    }

    private SiteComparison.@Nullable Usual usual(CallSite own, boolean blocks, boolean leaveOut) {
        SiteComparison.Usual alike = mean(sites.get(own.key()), own, leaveOut);
        if (alike != null || !blocks) {
            return alike;
        }
        // After a call that blocks, it does not matter to the gap how many came before it.
        SiteComparison.Usual any = mean(blockingPairs.get(own.pair()), own, leaveOut);
        return any == null ? null : new SiteComparison.Usual(any.gap(), Double.NaN);
    }

    private static SiteComparison.@Nullable Usual mean(@Nullable CallSite all, CallSite own, boolean leaveOut) {
        double count = all == null ? 0 : all.count() - (leaveOut ? own.count() : 0);
        if (all == null || count <= 0) {
            return null;
        }
        return new SiteComparison.Usual(
                (all.gap() - (leaveOut ? own.gap() : 0)) / count,
                (all.inFlight() - (leaveOut ? own.inFlight() : 0)) / count);
    }

    private static double gapShare(Window.Sample sample) {
        return (double) sample.sums().gap() / sample.sums().span();
    }

    private static double minorWaitShare(Window.Sample sample) {
        return (double) sample.sums().counts().minorWait() / sample.sums().span();
    }
}
