package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Holdup;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.Timesheet;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.verdict.Suspect;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Starts from the job's pace: when it has slowed, finds the nodes whose own work took the lost time while all others
 * waited. Knowing when the loss began and how large it is, this sees faults that drown in the noise of single windows.
 */
final class HoldupFinder {
    private static final long STALE = 45 * SECOND;

    private final TrainingJob job;
    private final Thresholds thresholds;

    HoldupFinder(TrainingJob job, Thresholds thresholds) {
        this.job = job;
        this.thresholds = thresholds;
    }

    /** Reviews the processes that have a {@link Holdup}, and gives one to the worst process of each node that is found. */
    void update(long windowMicros) {
        for (TrainingProcess process : job.processes()) {
            WorkState state = process.work();
            Holdup holdup = state == null ? null : state.holdup();
            if (state != null && holdup != null) {
                holdup.review(state.timesheet(), job.stragglers().pace(), windowMicros);
                if (isStale(holdup, process.node())) {
                    state.setHoldup(null);
                }
            }
        }
        Loss loss = Loss.clear(job, thresholds);
        if (loss != null && loss.goesOn(job) && !OtherWork.hasChanged(loss.healthyFrom(), loss.since(), job)) {
            review(new LossAccount(job, loss));
        }
        // The slow laps of a suspect that was released too soon are still its own.
        boolean mayRecur = (loss == null || loss.comesInLumps())
                && job.stragglers().slowNodes().isEmpty();
        SlowLaps slowLaps = mayRecur ? SlowLaps.of(job, thresholds) : null;
        if (slowLaps != null && slowLaps.canConvict(thresholds)) {
            review(slowLaps);
        }
    }

    private void review(SlowLaps laps) {
        List<RecurringDelays> all = RecurringDelays.of(job, laps);
        if (all.size() < job.size() || job.nodeCount() < 2) {
            return;
        }
        RecurringDelays top = all.get(0);
        TrainingProcess process = top.process();
        Set<TrainingProcess> roots = TreeRoot.of(job);
        boolean stands = top.standsAbove(
                        all.stream()
                                .filter(other ->
                                        other.process().node() != process.node() && !roots.contains(other.process())),
                        laps)
                && !roots.contains(process)
                && !job.processes(other -> other.stage() == process.stage() && other.node() != process.node())
                        .isEmpty()
                // A CPU that trails shows the delays that all of them have.
                && !HostBound.includesAny(job)
                && !top.isDueToData()
                && all.stream().allMatch(other -> other.hasWitnessed(top))
                && Objects.requireNonNull(process.work()).holdup() == null;
        if (stands) {
            boolean isAlone = top.standsAbove(all.stream().skip(1), laps);
            var usual = new Holdup.Usual(job.stragglers().pace().kind(), laps.healthy(), top.usual());
            Objects.requireNonNull(process.work())
                    .setHoldup(Holdup.of(laps.since(), laps.share(), usual, top.rows(), isAlone, 0));
        }
    }

    private void review(LossAccount account) {
        List<LossAccount.Entry> culprits = new Culprits(job, account, thresholds).find();
        for (LossAccount.Entry entry : culprits) {
            TrainingProcess process = entry.process();
            double neighbours = account.greatestPart(other -> other != process && other.node() == process.node());
            hold(entry, account.loss(), neighbours <= LossAccount.MAX_WAITING_PART * entry.part(), 0);
        }
        LateHost late = culprits.isEmpty() ? LateHost.find(job, account) : null;
        if (late != null) {
            hold(late.entry(), account.loss(), late.isAlone(), late.entry().addedLateness());
        }
    }

    /** One that names its node ends when that node is released. One that could not be placed must end by itself. */
    private boolean isStale(Holdup holdup, Node node) {
        return !job.stragglers().isNamed(node, Suspect.Cause.COMPUTE)
                && job.stragglers().pace().lastEnd() - holdup.lastSlowAt() > STALE + 2 * holdup.interval();
    }

    /** The loss of a fault that is over stays in the history. */
    private boolean isAccountedFor(Node node, Loss loss) {
        SlowNode known = job.stragglers().slowNode(node.instance(), Suspect.Cause.COMPUTE);
        return (known != null && !known.isNamed() && known.latest().lastSlowAt() > loss.since())
                || node.processes().stream()
                        .map(TrainingProcess::work)
                        .anyMatch(state -> state != null && state.holdup() != null);
    }

    private void hold(LossAccount.Entry entry, Loss loss, boolean isAlone, double addedLateness) {
        TrainingProcess process = entry.process();
        if (isAccountedFor(process.node(), loss)) {
            return;
        }
        var usual =
                new Holdup.Usual(job.stragglers().pace().kind(), loss.healthy(), Timesheet.Row.sum(entry.healthy()));
        Holdup holdup = Holdup.of(loss.since(), loss.share(), usual, entry.slowed(), isAlone, addedLateness);
        if (Timesheet.Row.sum(entry.slowed()).end() - holdup.lastSlowAt() <= holdup.interval()) {
            Objects.requireNonNull(process.work()).setHoldup(holdup);
        }
    }
}
