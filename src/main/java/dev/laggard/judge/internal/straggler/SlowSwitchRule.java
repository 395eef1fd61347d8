package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.IncidentLifecycle;
import dev.laggard.judge.internal.model.LostTime;
import dev.laggard.judge.internal.model.SlowSwitches;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reports a switch whose nodes have slowed together. From the first window in which {@link SlowPlaces} finds one, its
 * links are kept from {@link SlowLinkRule}, which needs two windows to name a NIC.
 */
final class SlowSwitchRule {
    /** Links are set aside a little below the ratio that makes one slow, so that noise lets none of them through. */
    private static final double MARGIN = 0.75;

    /** As for a straggler, but by the job's progress, so that the finding stands through a pause. */
    private static final long CALM = 45 * SECOND;

    /** A link's strikes take twelve healthy windows to lapse, and until then one slow window would convict it. */
    private static final long SET_ASIDE = 120 * SECOND;

    private final TrainingJob job;
    private final Tick tick;
    private final IncidentLifecycle incidents;
    private final SlowSwitches switches;

    SlowSwitchRule(TrainingJob job, Tick tick, FindingBuffer findings) {
        this.job = job;
        this.tick = tick;
        this.incidents = job.lifecycle(findings);
        this.switches = job.slowSwitches();
    }

    void review(boolean hasNewLinks) {
        long now = job.progress().last() - 2 * job.stepMicros();
        switches.forgetBefore(now - SET_ASIDE);
        if (hasNewLinks
                && job.processes().stream()
                        .anyMatch(process -> process.node().place().isKnown())) {
            measure();
        }
        List<SlowSwitches.Slow> slow = switches.all().stream()
                .filter(each -> each.isConfirmed() && now - each.lastSlowAt() <= CALM)
                .sorted(Comparator.comparingDouble(each -> -each.ratio()))
                .toList();
        if (slow.isEmpty()) {
            incidents.update(Kind.SLOW_SWITCH, null);
        } else {
            incidents.raise(SwitchText.verdict(slow, job, tick.now()), cost());
        }
    }

    private void measure() {
        List<LinkEdge> edges = LinkEdge.allOf(job);
        if (!LinkEdge.areOverSockets(edges)) {
            double minRatio = LinkComparison.minRatio(job, tick);
            List<LinkEdge> busy =
                    edges.stream().filter(edge -> !edge.link().isNearlyIdle()).toList();
            SlowPlaces places = new SlowPlaces(busy, Math.pow(minRatio, MARGIN));
            places.find().forEach(found -> note(found, places, minRatio));
        }
    }

    private void note(SlowPlaces.Found found, SlowPlaces places, double minRatio) {
        List<SlowSwitches.Slow> earlier = switches.all().stream()
                .filter(known -> found.place().contains(known.place()))
                .toList();
        long at = found.measuredAt();
        long since = earlier.stream().mapToLong(SlowSwitches.Slow::since).reduce(at - found.window(), Math::min);
        double ratio = Quantiles.sampled(found.links(), places::ratio).median();
        double share = Quantiles.sampled(found.links(), edge -> edge.link().busyShare())
                        .median()
                * (1 - 1 / ratio);
        boolean lasts = at - since >= Math.max(tick.thresholds().linkDuration, 3 * found.window() / 2);
        boolean confirmed = earlier.stream().anyMatch(SlowSwitches.Slow::isConfirmed)
                || (lasts && found.ratio() >= minRatio && costsTime(since, share));
        // The last slow window of a fault that ends is partly healthy.
        double worst = earlier.stream().mapToDouble(SlowSwitches.Slow::ratio).reduce(ratio, Math::max);
        switches.note(new SlowSwitches.Slow(found.place(), found.uplinkOnly(), worst, since, at, confirmed));
    }

    /** A transfer that compute hides costs nothing, however slow. */
    private boolean costsTime(long since, double share) {

        return new CostTest(job, tick.thresholds()).passesForLinks(since, share);
    }

    /** {@link JobSlowdownRule} measures it. Its last figures stand until this finding clears. */
    private Finding.@Nullable Cost cost() {
        LostTime lost = job.stragglers().slowdownCost();
        return lost == null ? job.incidents().cost(Kind.SLOW_SWITCH) : job.cost(lost.share(), lost.micros());
    }
}
