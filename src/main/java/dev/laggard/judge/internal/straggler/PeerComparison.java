package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.ExcessProfile;
import dev.laggard.judge.internal.model.PeerGroup;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.NoiseModel;
import dev.laggard.track.internal.CallSite;
import dev.laggard.track.internal.WorkSample;
import dev.laggard.verdict.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Adds one window to the tests of a job's ranks. Each rank is compared with the others of its role in four ways:
 *
 * <ul>
 *   <li>its GPU's speed, by {@link SpeedComparison};
 *   <li>its own work, by {@link SiteComparison};
 *   <li>its sudden delays, by {@link SpikeCounter};
 *   <li>its lateness, for when its work is hidden: the records do not show the GPU's arrivals, or its peers are so far
 *       ahead that all their calls are queued. Lateness says who is last, and not whether that matters, so it is not
 *       tested where uneven all-to-all can make a rank last.
 * </ul>
 */
final class PeerComparison {
    /** With the default threshold, a fault must show in four windows. Tuned on the scorecard. */
    private static final double MAX_EVIDENCE = 6;
    /** No garbage collection explains a window this long, so it may count for more. */
    private static final long LONG_WINDOW = 10 * SECOND;

    private static final double MAX_EVIDENCE_IF_LONG = 7;
    /** Without arrivals, a slow GPU shows only if the gaps between calls are at least this part of the time. */
    private static final double MIN_VISIBLE_WORK = 0.4;
    /** A rank or a group whose test has reached this part of its threshold is not learned from. */
    private static final double SUSPICIOUS = 0.2;

    private final TrainingJob job;
    private final Window window;
    private final boolean isWarm;
    private final Cusum.Scale scale;
    private final SpikeCounter spikes;
    private final Set<TrainingProcess> roots;

    PeerComparison(TrainingJob job, Window window, Thresholds thresholds) {
        this.job = job;
        this.window = window;
        this.isWarm = window.start() - job.firstSeen() >= thresholds.warmUp;
        // Adds ln(ranks), a Bonferroni correction, so that the rate of false alarms does not grow with a job's size.
        double threshold = thresholds.evidence + Math.log(job.size());
        double maxEvidence = window.micros() >= LONG_WINDOW ? MAX_EVIDENCE_IF_LONG : MAX_EVIDENCE;
        this.scale = new Cusum.Scale(Math.log1p(thresholds.minExcess), 0, maxEvidence, threshold);
        this.roots = TreeRoot.of(job);
        this.spikes = new SpikeCounter(job, window, thresholds);
    }

    void run() {
        for (Window.Sample sample : window.samples()) {
            sample.state().noteWindow(sample.sums());
            sample.state().noteOwnArrivals(SiteComparison.hasExactSites(sample.sums()));
        }
        SortedMap<Integer, List<Window.Sample>> byRole = window.byRole();
        Map<Integer, WorkSample> sums = new TreeMap<>();
        byRole.forEach((role, peers) -> sums.put(role, Window.sum(peers)));
        Timesheets.enter(job, window, sums);
        HostBound.review(job, window);
        StretchRule.review(job, window);
        boolean learns = isWarm && !job.incidents().isOpen(Kind.STRAGGLERS);
        OwnPastComparison ownPast = new OwnPastComparison(job, window);
        byRole.forEach((role, peers) -> {
            PeerGroup group = job.stragglers().group(role);
            WorkSample all = Objects.requireNonNull(sums.get(role));
            all.sites().forEach(site -> group.site(site.key()).addVotes(site, window.end()));
            ownPast.add(group, peers, all);
            if (peers.size() > 1) {
                compare(group, peers, all);
                new SpeedComparison(group, peers, window, roots, learns).weigh(scale, job);
            }
        });
        spikes.finish();
        ownPast.weigh(scale);
        if (learns) {
            sums.forEach((role, all) -> learn(job.stragglers().group(role), all));
        }
    }

    private static void learn(PeerGroup group, WorkSample all) {
        if (!group.drift().hasReached(SUSPICIOUS)) {
            all.sites().forEach(site -> group.site(site.key()).addToPast(site));
        }
    }

    private void compare(PeerGroup group, List<Window.Sample> peers, WorkSample all) {
        Reference reference = new Reference(
                group, peers, Math.max(scale.minExcess(), 2 * group.workNoise().overTime()));
        Rivals rivals = new Rivals(peers, sample -> reference.includes(sample) && !roots.contains(sample.process()));
        TrainingProcess any = peers.get(0).process();
        Map<Integer, CallSite> queued = Coverage.any(any, Coverage::lacksArrivals) ? all.byPair() : null;
        // A pipeline's stage is late whenever another is slow, and without arrivals that wait cannot be taken off.
        boolean testsLateness = queued == null || any.stage() == TrainingProcess.NO_STAGE;

        List<NoiseModel.Observation> work = new ArrayList<>(peers.size());
        List<NoiseModel.Observation> lateness = new ArrayList<>(testsLateness ? peers.size() : 0);
        double worstHealthy = 0;
        List<SiteComparison.Excess> excesses =
                peers.stream().map(reference::measure).toList();
        double belowRoots = worstBelowRoots(peers, excesses, reference);
        for (int i = 0; i < peers.size(); i++) {
            Window.Sample sample = peers.get(i);
            WorkState state = sample.state();
            boolean isRoot = roots.contains(sample.process());
            SiteComparison.Excess measured = excesses.get(i).less(isRoot ? belowRoots : 0);
            double excused =
                    Math.min(excuseForData(sample, measured), Math.max(0, measured.lost() - measured.beyondData()));
            SiteComparison.Excess excess = measured.less(excused);
            spikes.add(sample, excess.lost(), group);
            ExcessProfile profile = state.reviewProfile();
            if (profile != null) {
                reference.addTo(profile, sample);
                rivals.addTo(profile.leads(), sample);
            }
            if (excess.own() > 0) {
                work.add(new NoiseModel.Observation(state.work(), Readings.ofWork(excess), reference.includes(sample)));
                worstHealthy = reference.includes(sample) ? Math.max(worstHealthy, excess.lost()) : worstHealthy;
            }
            if (testsLateness) {
                Cusum.Reading reading = queued != null
                        ? Readings.ofEnqueues(sample.sums(), queued)
                        : Readings.ofArrivals(
                                sample.sums(),
                                state.dataExcuse() != null || isRoot ? 0 : reference.gapExcess(sample),
                                measured.waited());
                lateness.add(new NoiseModel.Observation(state.ensureLateness(), reading));
            }
            if (testsLateness || excess.own() > 0) {
                noteComparison(sample);
            }
        }
        if (!work.isEmpty()) {
            group.addImbalance(worstHealthy, window.end());
            group.workNoise().weigh(work, scale, window.start(), window.end());
        }
        if (!lateness.isEmpty()) {
            group.latenessNoise().weigh(lateness, scale, window.start(), window.end());
        }
    }

    /** A tree's root looks as late as the latest node below it, so only what it has beyond that is its own. */
    private double worstBelowRoots(
            List<Window.Sample> peers, List<SiteComparison.Excess> excesses, Reference reference) {
        double worst = 0;
        for (int i = 0; i < peers.size() && !roots.isEmpty(); i++) {
            if (!roots.contains(peers.get(i).process())) {
                worst = Math.max(worst, Math.max(excesses.get(i).lost(), reference.gapExcess(peers.get(i))));
            }
        }
        return worst;
    }

    private static double excuseForData(Window.Sample sample, SiteComparison.Excess excess) {
        WorkState state = sample.state();
        double uneven = sample.sums().counts().dataShare();
        return uneven == 0
                ? 0
                : state.ensureDataExcuse()
                        .apply(
                                excess.lost(),
                                uneven,
                                Math.max(excess.own(), state.busy()),
                                !state.work().hasReached(SUSPICIOUS));
    }

    private void noteComparison(Window.Sample sample) {
        TrainingProcess process = sample.process();
        boolean visible = sample.state().busy() >= MIN_VISIBLE_WORK || !Coverage.any(process, Coverage::lacksArrivals);
        if (visible && !Coverage.mayHaveWaitedUnseen(process)) {
            sample.state().noteComparison(window.end());
            job.stragglers().noteComparison(window.end());
        }
    }
}
