package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.PeerGroup;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.NoiseModel;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.track.internal.CallSite;
import dev.laggard.track.internal.WorkSample;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares each group of peers, as a whole, with its own past. This is the only way to see a slow node that holds a whole
 * pipeline stage. What the other groups have lost meanwhile is taken off, so a job that slows all over names nobody.
 */
final class OwnPastComparison {
    /** A slow GPU shows at least one part in this many of its mean slowness at every site. */
    private static final double EVEN_WITHIN = 3;

    private record Measured(PeerGroup group, List<Window.Sample> peers, SiteComparison.Excess excess) {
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
            groups.add(new Measured(group, peers, excess.less(excess.lost() - Math.max(0, atEverySite))));
        }
    }

    private static SiteComparison.@Nullable Usual past(PeerGroup group, CallSite site) {
        double gap = group.pastGap(site);
        return gap == 0 ? null : new SiteComparison.Usual(gap, Double.NaN);
    }

    void weigh(Cusum.Scale scale) {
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
