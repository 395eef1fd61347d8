package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.PeerGroup;
import dev.laggard.judge.internal.model.Stretch;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.track.internal.CallSite;
import dev.laggard.track.internal.WorkSample;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Finds a GPU so slow that CoMMA times only a few of each step's calls. Those leave too little to compare ranks in one window,
 * so each is compared with what its call sites used to take. The culprit's gaps have all stretched as much as the steps have,
 * while a rank that waits for it has some as short as ever, or spends its time in calls.
 */
final class StretchRule {
    /** With shorter laps, CoMMA still times the calls. */
    private static final long MIN_LAP = 8 * SECOND;

    /** Far apart, so that a job whose GPUs have all slowed cannot have ranks on both sides. */
    private static final double MIN_FACTOR = 3;

    private static final double MAX_UNSTRETCHED = 1.5;

    private static final int MIN_WINDOWS = 3;

    /** A call site with less of a window's usual work than this may be the host's, which a slow GPU does not lengthen. */
    private static final double MIN_SITE_SHARE = 0.1;

    /** With more uneven all-to-all data than this, a rank may have that much more to do. */
    private static final double MAX_DATA_SHARE = 0.5;

    private StretchRule() {}

    static void review(TrainingJob job, Window window) {
        for (Window.Sample sample : window.samples()) {
            WorkState state = sample.state();
            // Once its small calls time out a rank has other peers, but its past is that of its old ones.
            double least = leastStretch(sample.sums(), job.stragglers().group(Window.role(sample.process(), false)));
            least = Double.isFinite(least)
                    ? least
                    : leastStretch(sample.sums(), job.stragglers().group(Window.role(sample.process(), state)));
            if (least < MAX_UNSTRETCHED || waits(sample.sums())) {
                state.endStretch(window.end());
            } else if (Double.isFinite(least)
                    && least >= MIN_FACTOR
                    && sample.sums().counts().dataShare() <= MAX_DATA_SHARE) {
                state.ensureStretch(window.start()).add(least, window.end());
            }
        }
    }

    /** Infinite if none of its call sites has a past. */
    private static double leastStretch(WorkSample sample, PeerGroup group) {
        List<CallSite> sites = sample.sites();
        double[] usual = new double[sites.size()];
        double all = 0;
        for (int i = 0; i < usual.length; i++) {
            usual[i] = sites.get(i).count() * group.pastGap(sites.get(i));
            all += usual[i];
        }
        double least = Double.POSITIVE_INFINITY;
        for (int i = 0; i < usual.length; i++) {
            if (usual[i] > MIN_SITE_SHARE * all) {
                least = Math.min(least, (double) sites.get(i).gap() / usual[i]);
            }
        }
        return least;
    }

    private static boolean waits(WorkSample sample) {
        return 2 * sample.sites().stream().mapToLong(CallSite::inFlight).sum()
                > sample.sites().stream().mapToLong(CallSite::gap).sum();
    }

    /** The ranks that have stretched, if they are all on one node and explain the job's loss. */
    static List<SlowRank> find(TrainingJob job, Thresholds thresholds) {
        List<SlowRank> found = new ArrayList<>();
        for (TrainingProcess process : job.processes()) {
            WorkState state = process.work();
            Stretch stretch = state == null ? null : state.stretch();
            if (stretch != null && stretch.windows() >= MIN_WINDOWS && Coverage.isRecent(stretch.lastAt(), job)) {
                found.add(SlowRank.of(process, stretch));
            }
        }
        if (found.stream().map(SlowRank::node).distinct().count() != 1) {
            return List.of();
        }
        SlowRank first = Collections.min(found, Comparator.comparingLong(SlowRank::since));
        if (first.isNamedIn(job)) {
            return found;
        }
        Loss loss = Loss.clear(job, thresholds);
        return loss != null && othersWait(job, first) && explains(job, first, loss)
                ? found.stream().map(rank -> rank.from(loss.since())).toList()
                : List.of();
    }

    /** A node with no timed call shows neither that it has stretched nor that it has not. */
    private static boolean othersWait(TrainingJob job, SlowRank rank) {
        List<TrainingProcess> waiting = job.processes(process -> {
            WorkState state = process.work();
            return process.node() != rank.node()
                    && state != null
                    && state.unstretchedAt() > (rank.since() + rank.lastSlowAt()) / 2;
        });
        return 2 * TrainingJob.countNodes(waiting) >= job.nodeCount() - 1 && !waiting.isEmpty();
    }

    private static boolean explains(TrainingJob job, SlowRank rank, Loss loss) {
        double steps = 1 / (1 - loss.medianShare());
        return loss.stepMicros(job) >= MIN_LAP
                && !OtherWork.hasChanged(loss.healthyFrom(), loss.since(), job)
                && steps >= MIN_FACTOR
                && 2 / (1 - rank.share()) >= steps;
    }
}
