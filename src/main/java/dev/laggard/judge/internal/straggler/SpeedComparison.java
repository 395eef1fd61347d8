package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.PairHistory;
import dev.laggard.judge.internal.model.PeerGroup;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.NoiseModel;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.track.internal.CallSite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Compares the speed of a group's GPUs in one window.
 *
 * <p>A slow GPU is slow at every call site. Waiting that has no record, a hot expert and a delay of the host each show at
 * some sites only. So a rank's speed is that of the site where it looks best, among those that follow a blocking call.
 */
final class SpeedComparison {
    /** At a site that takes less of the time than this, launching kernels counts for as much as running them. */
    private static final double MIN_SITE_SHARE = 0.01;
    /** A rank that receives nothing has uneven bytes without bound. */
    private static final double MAX_DATA_SHARE = 0.99;
    /** A rank whose test has reached this part of its threshold is not learned from. */
    private static final double SUSPICIOUS = 0.2;

    private static final double LOWER_QUARTILE = 0.25;

    private record Gap(Window.Sample sample, CallSite site) {
        double mean() {
            return (double) site.gap() / site.count();
        }

        double share() {
            return (double) site.gap() / sample.sums().span();
        }
    }

    private final PeerGroup group;
    private final List<Window.Sample> peers;
    private final Window window;
    private final Set<TrainingProcess> roots;
    private final boolean learns;

    /** @param learns whether the job is past its warm-up and has no suspect, so that the window may count as usual */
    SpeedComparison(
            PeerGroup group, List<Window.Sample> peers, Window window, Set<TrainingProcess> roots, boolean learns) {
        this.roots = roots;
        this.group = group;
        this.peers = peers;
        this.window = window;
        this.learns = learns;
    }

    void weigh(Cusum.Scale scale, TrainingJob job) {
        Map<Integer, List<Gap>> byPair = new TreeMap<>();
        for (Window.Sample sample : peers) {
            sample.state()
                    .ratios()
                    .beginWindow(-Math.log1p(
                            -Math.min(MAX_DATA_SHARE, sample.sums().counts().dataShare())));
            blockingPairs(sample)
                    .forEach((pair, site) -> byPair.computeIfAbsent(pair, key -> new ArrayList<>())
                            .add(new Gap(sample, site)));
        }
        byPair.forEach(this::compare);
        List<NoiseModel.Observation> observations = new ArrayList<>(peers.size());
        // Several slow nodes would otherwise pass for a wide spread among healthy ones.
        double maxLevel = Math.max(scale.minExcess(), 2 * group.speedNoise().overTime())
                + Quantiles.sampled(peers, sample -> sample.state().speed().level())
                        .quantile(LOWER_QUARTILE);
        for (Window.Sample sample : peers) {
            double slowness = sample.state().ratios().slowness(needsTwoSites(sample.process(), job));
            if (!Double.isNaN(slowness)) {
                observations.add(observe(sample, slowness, maxLevel));
            }
        }
        if (observations.size() > 1) {
            group.speedNoise().weigh(observations, scale, window.start(), window.end());
        }
        for (Window.Sample sample : peers) {
            if (learns && !sample.state().speed().hasReached(SUSPICIOUS)) {
                sample.state().ratios().learn();
                if (sample.state().ratios().unlearnSlowStart()) {
                    sample.state().speed().beginAt(job.firstSeen());
                }
            }
        }
    }

    /** A CPU that trails, another stage, the nodes below a tree's root and an untimed call can each delay a rank at one site. */
    private boolean needsTwoSites(TrainingProcess process, TrainingJob job) {
        return job.stragglers().wasHostBoundBy(window.end())
                || process.stage() != TrainingProcess.NO_STAGE
                || roots.contains(process)
                || Coverage.any(process, member -> Coverage.lacksArrivals(member) || Coverage.isUntimed(member));
    }

    private Map<Integer, CallSite> blockingPairs(Window.Sample sample) {
        Map<Integer, CallSite> pairs = new HashMap<>();
        for (CallSite site : sample.sums().sites()) {
            if (site.count() > 0 && group.blocks(site) && !(site.isNodeArrival() && roots.contains(sample.process()))) {
                pairs.merge(site.pair(), site, CallSite::plus);
            }
        }
        return pairs;
    }

    private void compare(int pair, List<Gap> gaps) {
        if (gaps.size() < 2 || Quantiles.sampled(gaps, Gap::share).median() < MIN_SITE_SHARE) {
            return;
        }
        Quantiles means = Quantiles.sampled(gaps, Gap::mean);
        PairHistory history = group.pair(pair, window.end());
        // Where all ranks wait for the slow one unseen, it looks level with them, and the site grows for all.
        double growth = history.growth(means.lowerMedian());
        double[] steps = gaps.stream()
                .mapToDouble(gap -> gap.sample()
                        .state()
                        .ratios()
                        .add(
                                pair,
                                Math.log(gap.mean() / means.lowerMedianWithout(gap.mean())),
                                growth,
                                history.sigma()))
                .filter(step -> !Double.isNaN(step))
                .toArray();
        if (steps.length > 0) {
            history.addNoise(Quantiles.sampled(steps).median() / (Quantiles.QUARTILE * Math.sqrt(2)));
        }
        if (learns) {
            history.addToPast(means.lowerMedian());
        }
    }

    private NoiseModel.Observation observe(Window.Sample sample, double excess, double maxLevel) {
        double own = SiteComparison.workShare(sample.sums(), group);
        double lost = -own * Math.expm1(-excess);
        Cusum test = sample.state().speed();
        return new NoiseModel.Observation(
                test, new Cusum.Reading(excess, lost, own, own - lost), test.level() <= maxLevel);
    }
}
