package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.PeerGroup;
import dev.laggard.judge.internal.model.SiteHistory;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.NoiseModel;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.track.internal.CallSite;
import dev.laggard.track.internal.WorkSample;
import dev.laggard.verdict.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares each group of peers, as a whole, with its own past. This is the only way to see a slow node that holds a whole
 * pipeline stage. What the other groups have lost meanwhile is taken off, so a job that slows all over names nobody.
 */
final class OwnPastComparison {
    /** Enough for a site's mean to be well within the noise of one window. */
    private static final int MIN_PAST_WINDOWS = 5;
    /** A group's past stops being learned once its test has reached this part of the threshold. */
    private static final double SUSPICIOUS = 0.2;

    /** A slow GPU shows at least one part in this many of its mean slowness at every site. */
    private static final double EVEN_WITHIN = 3;

    private record Measured(PeerGroup group, List<Window.Sample> peers, WorkSample all, SiteComparison.Excess excess) {
        Node firstNode() {
            return peers.get(0).process().node();
        }
    }

    private final TrainingJob job;
    private final Window window;
    private final List<Measured> groups = new ArrayList<>();

    OwnPastComparison(TrainingJob job, Window window) {
        this.job = job;
        this.window = window;
    }

    /** @param all the sum of the peers' samples */
    void add(PeerGroup group, List<Window.Sample> peers, WorkSample all) {
        if (peers.get(0).process().stage() != TrainingProcess.NO_STAGE) {
            SiteComparison.Baseline past = (site, blocks) -> blocks ? past(group, site) : null;
            SiteComparison.Excess excess = SiteComparison.measure(all, group, past);
            // Slow storage delays only the stages that load data, but at one site only.
            double atEverySite = EVEN_WITHIN * SiteComparison.leastRatio(all, group, past) * excess.own();
            groups.add(new Measured(group, peers, all, excess.less(excess.lost() - Math.max(0, atEverySite))));
        }
    }

    private static SiteComparison.@Nullable Usual past(PeerGroup group, CallSite site) {
        SiteHistory history = group.site(site.key());
        return history.pastWindows() < MIN_PAST_WINDOWS
                ? null
                : new SiteComparison.Usual(history.pastGap(), Double.NaN);
    }

    /** @param isWarm whether the job is past its warm-up, so that the window may count as its past */
    void weigh(Cusum.Scale scale, boolean isWarm) {
        List<Measured> known =
                groups.stream().filter(one -> one.excess().own() > 0).toList();
        if (known.size() > 1) {

            List<NoiseModel.Observation> observations = new ArrayList<>();
            for (Measured one : known) {
                double own = one.excess().own();
                double others = Quantiles.sampled(rivals(one, known), OwnPastComparison::ratio)
                        .median();
                // What slows every stage does not show in each alike.
                double lost = own * (ratio(one) - Math.max(others, Victims.ALIKE * others));

                // Looking slow only because the others got faster is no fault.
                lost = lost > 0 ? Math.min(lost, Math.max(0, one.excess().lost())) : lost;
                observations.add(new NoiseModel.Observation(
                        one.group().drift(), Readings.ofWork(new SiteComparison.Excess(lost, lost, own, 0, 0))));
                noteComparison(one.peers());
            }
            job.stragglers().driftNoise().weigh(observations, scale, window.start(), window.end());
        }
        for (Measured one : groups) {
            if (isWarm
                    && !job.incidents().isOpen(Kind.STRAGGLERS)
                    && !one.group().drift().hasReached(SUSPICIOUS)) {
                one.all().sites().forEach(site -> one.group().site(site.key()).addToPast(site));
            }
        }
    }

    /** A node can hold several stages, which it slows alike. */
    private static List<Measured> rivals(Measured one, List<Measured> all) {
        List<Measured> elsewhere = all.stream()
                .filter(other -> other.firstNode() != one.firstNode())
                .toList();
        return elsewhere.isEmpty()
                ? all.stream().filter(other -> other.group() != one.group()).toList()
                : elsewhere;
    }

    private void noteComparison(List<Window.Sample> peers) {
        if (peers.size() == 1 && !Coverage.mayHaveWaitedUnseen(peers.get(0).process())) {
            peers.get(0).state().noteComparison(window.end());
            job.stragglers().noteComparison(window.end());
        }
    }

    private static double ratio(Measured one) {
        return one.excess().lost() / one.excess().own();
    }
}
