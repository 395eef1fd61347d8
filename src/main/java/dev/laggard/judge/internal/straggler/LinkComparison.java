package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.LinkBaseline;
import dev.laggard.judge.internal.model.LinkState;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.stats.Quantiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Compares each newly measured link with the links of its communicator, or of the whole job if those are few. */
final class LinkComparison {
    /** One slow NIC makes two links of a ring slow, which leaves the median of this many healthy. */
    private static final int MIN_IN_COMMUNICATOR = 8;

    private static final int MIN_IN_JOB = 3;
    /** {@link Quantiles#lowerSpread} needs this many. */
    private static final int MIN_FOR_SPREAD = 4;

    private static final double SIGMAS = 4;
    /** Among three nodes, one slow NIC makes two links in three slow, so the baseline must lie in the fastest third. */
    private static final int FEW_NODES = 3;

    private static final double QUANTILE_AMONG_FEW = 0.3;
    /** Some link of a job this large reports in every second, and each comparison goes through them all. */
    private static final int LARGE_JOB = 256;

    private static final long LARGE_JOB_PERIOD = 4 * SECOND;

    private record Group(long comm, int sizeClass) {}

    private LinkComparison() {}

    /** Says whether any link was compared. */
    static boolean compare(TrainingJob job, Tick tick) {
        LinkBaseline baseline = job.stragglers().links();
        if (job.linkMeasuredAt() <= baseline.doneUpTo()
                || (job.size() > LARGE_JOB && !tick.isEvery(LARGE_JOB_PERIOD))) {
            return false;
        }
        Map<Integer, List<LinkState>> inJob = new TreeMap<>();
        Map<Group, List<LinkState>> inCommunicator = new LinkedHashMap<>();
        for (Communicator communicator : job.communicators()) {
            for (CommunicatorRank member : communicator.members()) {
                for (LinkState link : member.links().values()) {
                    if (Coverage.isCurrent(link, job)) {
                        inJob.computeIfAbsent(link.sizeClass(), size -> new ArrayList<>())
                                .add(link);
                        inCommunicator
                                .computeIfAbsent(new Group(member.comm(), link.sizeClass()), group -> new ArrayList<>())
                                .add(link);
                    }
                }
            }
        }
        Map<Integer, Quantiles> jobCosts = new HashMap<>();
        inJob.forEach((size, links) -> jobCosts.put(size, learn(baseline, links)));
        double minRatio = minRatio(job, tick);
        double quantile = job.nodeCount() <= FEW_NODES ? QUANTILE_AMONG_FEW : 0.5;

        boolean compared = false;
        boolean anySlow = false;
        for (var group : inCommunicator.entrySet()) {
            List<LinkState> links = group.getValue();
            int sizeClass = group.getKey().sizeClass();
            List<LinkState> fresh = links.stream()
                    .filter(link -> link.measuredAt() > baseline.doneUpTo())
                    .toList();
            if (!fresh.isEmpty() && inJob.getOrDefault(sizeClass, links).size() >= MIN_IN_JOB) {
                Quantiles costs = links.size() >= MIN_IN_COMMUNICATOR
                        ? logCosts(links)
                        : Objects.requireNonNull(jobCosts.get(sizeClass));
                double usual = Math.exp(costs.quantile(quantile));
                fresh.forEach(link -> link.compare(usual, minRatio, tick.thresholds().linkDuration));
                compared = true;
            }
            anySlow |= links.stream().anyMatch(LinkState::isSlow);
        }
        rememberStrikes(job);
        anySlow |= SocketNics.measure(job, baseline.doneUpTo());
        baseline.noteRound(tick.now(), compared, anySlow);
        return compared;
    }

    /** Where slow begins, given the noise of the job's links. */
    static double minRatio(TrainingJob job, Tick tick) {
        return Math.max(
                tick.thresholds().linkRatio,
                Math.exp(SIGMAS * job.stragglers().links().spread()));
    }

    private static void rememberStrikes(TrainingJob job) {
        for (Communicator communicator : job.communicators()) {
            for (CommunicatorRank member : communicator.members()) {
                member.links().forEach((peer, link) -> {
                    if (link.isRising()) {
                        member.process().linkMemory().remember(member.rank(), peer, link);
                    }
                });
            }
        }
    }

    private static Quantiles learn(LinkBaseline baseline, List<LinkState> links) {
        Quantiles costs = logCosts(links);
        List<LinkState> usual = links.stream().filter(link -> !link.isRising()).toList();
        if (usual.size() >= MIN_FOR_SPREAD) {
            baseline.addSpread((usual.size() == links.size() ? costs : logCosts(usual)).lowerSpread());
        }
        return costs;
    }

    private static Quantiles logCosts(List<LinkState> links) {
        return Quantiles.sampled(links, link -> Math.log(link.cost()));
    }
}
