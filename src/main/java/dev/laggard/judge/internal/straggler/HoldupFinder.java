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
import dev.laggard.judge.internal.stats.Occasions;
import dev.laggard.verdict.Suspect;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Starts from the job's pace: when it has slowed, finds the nodes whose own work took the lost time while all others
 * waited. Knowing when the loss began and how large it is, this sees faults that drown in the noise of single windows.
 */
final class HoldupFinder {
    /** Every rank is tested at every window, so chance must almost never reach this. */
    private static final double LAG_SIGMAS = 5;
    /** A culprit's part of the loss is this far above that of any node that waits. Tuned on the scorecard, like the next two. */
    private static final double MIN_LEAD = 0.6;
    /** A node with more than this of the greatest part is not just waiting. */
    static final double MAX_WAITING_PART = 0.4;
    /** Several nodes are named only if their parts are this near each other. */
    private static final double ALIKE = 0.65;
    /** A stage's test against its own past at this part of its threshold shows that it is slower at every call site. */
    private static final double STIRRING = 0.1;

    private static final int MAX_UNWITNESSED = 3;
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
        if (slowLaps != null) {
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
                && Objects.requireNonNull(process.work()).holdup() == null;
        if (stands) {
            boolean isAlone = top.standsAbove(all.stream().skip(1), laps);
            var usual = new Holdup.Usual(job.stragglers().pace().kind(), laps.healthy(), top.usual());
            Objects.requireNonNull(process.work())
                    .setHoldup(Holdup.of(laps.since(), laps.share(), usual, top.rows(), isAlone, 0));
        }
    }

    private void review(LossAccount account) {
        List<LossAccount.Entry> culprits = culprits(account);
        culprits = culprits.isEmpty()
                ? UnseenWaiting.culprit(job, account).stream().toList()
                : culprits;
        for (LossAccount.Entry entry : culprits) {
            TrainingProcess process = entry.process();
            double neighbours = account.greatestPart(other -> other != process && other.node() == process.node());
            hold(entry, account.loss(), neighbours <= MAX_WAITING_PART * entry.part(), 0);
        }
        LateHost late = culprits.isEmpty() ? LateHost.find(job, account) : null;
        if (late != null) {
            hold(late.entry(), account.loss(), late.isAlone(), late.entry().addedLateness());
        }
    }

    /** One that names its node ends when that node is released. One that could not be placed must end by itself. */
    private boolean isStale(Holdup holdup, Node node) {
        SlowNode known = job.stragglers().slowNode(node.instance(), Suspect.Cause.COMPUTE);
        return (known == null || !known.isNamed())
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

    private List<LossAccount.Entry> culprits(LossAccount account) {
        List<LossAccount.Entry> nodes = account.worstOfEachNode();
        double top = nodes.isEmpty() ? 0 : nodes.get(0).part();
        int working = (int) nodes.stream()
                .filter(entry -> entry.part() > MAX_WAITING_PART * Math.max(1, top))
                .count();
        // Two machines do not stall at the same moments, so one of two such nodes is waiting unseen.
        if (working == 0
                || working == nodes.size()
                || 2 * working > job.nodeCount()
                || (working > 1 && account.loss().comesInLumps())) {
            return List.of();
        }
        double least =
                Math.max(ALIKE * top, MIN_LEAD + Math.max(0, nodes.get(working).part()));
        List<LossAccount.Entry> suspects = nodes.subList(0, working);
        // A node whose telemetry was missing for most of the loss is no witness that the others waited.
        int witnessed = nodes.get(working).slowed().size();
        boolean stand = suspects.stream()
                .allMatch(entry -> entry.part() >= least
                        && MAX_UNWITNESSED * witnessed >= entry.slowed().size()
                        && isProven(entry, account));
        return stand && nodes.get(working).part() < 1 && !mayBeTheProgram(suspects, account) ? suspects : List.of();
    }

    private boolean isProven(LossAccount.Entry entry, LossAccount account) {
        boolean drifts = job.stragglers().wasHostBoundBy(account.loss().since());
        return entry.hasFairPast()
                && 2 * entry.dataGrowth() < account.loss().share()
                && Occasions.count(entry.delays()) >= (drifts ? 2 : 1) * Loss.CLEAR_OCCASIONS
                && (!drifts || HostBound.isTheLossItself(entry.part()))
                && account.sigmas(entry) >= LAG_SIGMAS;
    }

    /**
     * All the nodes of a pipeline stage may have been given more to do, or be the ones that wait for storage. Neighbours
     * may be waiting for one of them in an all-to-all that has no record.
     */
    private boolean mayBeTheProgram(List<LossAccount.Entry> suspects, LossAccount account) {
        Set<Node> nodes = suspects.stream().map(entry -> entry.process().node()).collect(Collectors.toSet());
        Predicate<List<TrainingProcess>> areAllSuspected =
                some -> !some.isEmpty() && some.stream().allMatch(process -> nodes.contains(process.node()));
        for (LossAccount.Entry suspect : suspects) {
            TrainingProcess process = suspect.process();
            List<TrainingProcess> stage = job.processes(other -> other.stage() == process.stage());
            if (areAllSuspected.test(CommonExcess.unseenGroup(process, stage))
                    || (areAllSuspected.test(stage)
                            && !(nodes.size() == 1
                                    && (isSlowerEverywhere(process) || slowsAnotherStage(suspect, account))))) {
                return true;
            }
        }
        return false;
    }

    private static boolean slowsAnotherStage(LossAccount.Entry suspect, LossAccount account) {
        TrainingProcess process = suspect.process();
        return account.greatestPart(other -> other.node() == process.node() && other.stage() != process.stage())
                >= MIN_LEAD * suspect.part();
    }

    private boolean isSlowerEverywhere(TrainingProcess process) {
        int role = Window.role(process, Objects.requireNonNull(process.work()));
        return job.stragglers().group(role).drift().hasReached(STIRRING);
    }
}
