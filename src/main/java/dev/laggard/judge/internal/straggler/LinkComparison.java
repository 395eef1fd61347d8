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
    private static final int MIN_IN_COMMUNICATOR = 8;
    private static final int MIN_IN_JOB = 3;
    private static final double SIGMAS = 4;
    private static final int LARGE_JOB = 256;
    private static final long LARGE_JOB_PERIOD = 4 * SECOND;

    private LinkComparison() {}

    private record Group(long comm, int sizeClass) {}

    static void compare(TrainingJob job, Tick tick) {
        LinkBaseline baseline = job.stragglers().links;
        // Some link of a large job reports in every second, and each comparison goes through them all.
        if (job.linkMeasuredAt() <= baseline.doneUpTo
                || (job.processes().size() > LARGE_JOB && !tick.isEvery(LARGE_JOB_PERIOD))) {
            return;
        }
        long since = baseline.doneUpTo;
        baseline.doneUpTo = tick.now();
        baseline.anySlow = false;
        Map<Integer, List<LinkState>> inJob = new TreeMap<>();
        Map<Group, List<LinkState>> inCommunicator = new LinkedHashMap<>();
        for (Communicator communicator : job.communicators()) {
            for (CommunicatorRank member : communicator.members()) {
                for (LinkState link : member.links().values()) {
                    if (Coverage.isCurrent(link, job)) {
                        inJob.computeIfAbsent(link.sizeClass, size -> new ArrayList<>())
                                .add(link);
                        inCommunicator
                                .computeIfAbsent(new Group(member.comm(), link.sizeClass), group -> new ArrayList<>())
                                .add(link);
                    }
                }
            }
        }
        Map<Integer, Quantiles> jobCosts = new HashMap<>();
        inJob.forEach((size, links) -> jobCosts.put(size, learn(baseline, links)));
        double leastRatio = Math.max(tick.thresholds().linkRatio, Math.exp(SIGMAS * baseline.spread));
        // Among three nodes, one slow NIC makes two links in three slow.
        double quantile = job.nodeCount() <= 3 ? 0.3 : 0.5;
        inCommunicator.forEach((group, links) -> {
            List<LinkState> fresh =
                    links.stream().filter(link -> link.measuredAt > since).toList();
            if (!fresh.isEmpty() && inJob.getOrDefault(group.sizeClass(), links).size() >= MIN_IN_JOB) {
                Quantiles costs = links.size() >= MIN_IN_COMMUNICATOR
                        ? logCosts(links)
                        : Objects.requireNonNull(jobCosts.get(group.sizeClass()));
                fresh.forEach(link -> link.compare(Math.exp(costs.quantile(quantile)), leastRatio, tick));
                baseline.comparedAt = tick.now();
            }
            baseline.anySlow |= links.stream().anyMatch(link -> link.slow);
        });
    }

    private static Quantiles learn(LinkBaseline baseline, List<LinkState> links) {
        Quantiles costs = logCosts(links);
        List<LinkState> usual = links.stream().filter(link -> !link.isRising()).toList();
        if (usual.size() >= 4) {
            double seen = (usual.size() == links.size() ? costs : logCosts(usual)).lowerSpread();
            baseline.spread += (Math.min(seen, 2 * baseline.spread + 0.05) - baseline.spread)
                    / Math.min(++baseline.spreadsSeen, 100);
        }
        return costs;
    }

    private static Quantiles logCosts(List<LinkState> links) {
        return Quantiles.sampled(links, link -> Math.log(link.cost));
    }
}
