package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.explain.HardwareEvidence;
import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.judge.internal.model.LostTime;
import dev.laggard.judge.internal.model.PaceHistory;
import dev.laggard.judge.internal.model.Roster;
import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.track.internal.Lap;
import dev.laggard.verdict.Kind;
import java.util.List;
import java.util.stream.Stream;

/**
 * Judges which nodes slow a job.
 *
 * <ol>
 *   <li>{@link WindowCutter} cuts the ranks' samples into windows, and {@link PeerComparison} adds each to the ranks'
 *       tests. {@link LinkComparison} does the same for links, and {@link HoldupFinder} asks where any lost time went.
 *   <li>{@link SlowRankRule} and {@link SlowLinkRule} decide who is at fault, and check that it costs the job time.
 *   <li>{@link SuspectTracker} keeps those nodes named until they have been healthy for a while.
 *   <li>{@link StragglerCost} takes the cost from the job's pace. {@link JobSlowdownRule} reports a loss of pace that no
 *       suspect explains.
 * </ol>
 */
public final class StragglerJudge {
    /** With nothing new, a suspect may still have to be released for want of fresh evidence. */
    private static final long REVIEW_EVERY = 60 * SECOND;

    private final Roster roster;
    private final Tick tick;
    private final FindingBuffer findings;

    public StragglerJudge(Roster roster, Tick tick, FindingBuffer findings) {
        this.roster = roster;
        this.tick = tick;
        this.findings = findings;
    }

    /** Returns the job time newly lost. */
    public long judge(TrainingJob job) {
        boolean newLaps = timeLaps(job);
        boolean newWindows = compareRanks(job);
        boolean newLinks = LinkComparison.compare(job, tick);
        boolean newLags = new FrontierLagRule(job, tick).update();
        if (!newLaps && !newWindows && !newLinks && !newLags && !tick.isEvery(REVIEW_EVERY)) {
            return 0;
        }
        new SlowSwitchRule(job, tick, findings).review(newLinks);
        SlowRankRule.Outcome ranks = new SlowRankRule(job, tick).evaluate();
        SlowLinkRule.Outcome links = new SlowLinkRule(job, tick).evaluate();
        List<SlowNode> named = new SuspectTracker(job, roster, tick.thresholds())
                .update(Stream.concat(ranks.cases().stream(), links.cases().stream())
                        .toList());

        job.lifecycle(findings)
                .update(
                        Kind.UNPLACED_SLOWDOWN,
                        JobFindingText.unplaced(job, ranks.unplaced(), links.unplaced(), tick.now()));
        long lost = named.isEmpty() ? clear(job) : report(job, named);
        return lost + new JobSlowdownRule(job, tick, findings).review();
    }

    private boolean timeLaps(TrainingJob job) {
        PaceHistory pace = job.stragglers().pace();
        for (TrainingProcess process : job.processes()) {
            WorkState state = process.work();
            if (state != null && !state.laps(tick.now()).isEmpty() && pace.listensTo(process, tick.now())) {
                for (Lap lap : state.laps(tick.now())) {
                    pace.add(process, lap, WindowCutter.toArrivalTime(process, lap.endTs(), tick.now()), tick.now());
                }
                return true;
            }
        }
        return false;
    }

    private boolean compareRanks(TrainingJob job) {
        List<Window> windows = new WindowCutter(job, tick).cut();
        windows.forEach(window -> new PeerComparison(job, window, tick.thresholds()).run());
        if (!windows.isEmpty()) {
            OtherWork.review(job, tick.now());
            new HoldupFinder(job, tick.thresholds()).update(windows.get(0).micros());
        }
        return !windows.isEmpty();
    }

    private long report(TrainingJob job, List<SlowNode> named) {
        StragglerCost costs = new StragglerCost(job, tick);
        LostTime cost = job.stragglers().stragglerCost();
        long onset =
                named.stream().mapToLong(node -> node.latest().since()).min().orElseThrow();
        boolean isReturn = cost != null && named.stream().anyMatch(node -> node.returns() > 0);
        if (cost == null || !(isReturn || job.incidents().isOpen(Kind.STRAGGLERS))) {
            cost = costs.start(onset, named.get(0).latest().share());
            job.stragglers().setStragglerCost(cost);
        }
        long lost = costs.charge(cost, named);
        Verdict verdict =
                StragglerText.verdict(named, cost, plain -> HardwareEvidence.addTo(plain, roster, tick.now()));
        if (isReturn) {
            job.lifecycle(findings).reopen(verdict, job.cost(cost.share(), cost.micros()));
        } else {
            job.lifecycle(findings).raise(verdict, job.cost(cost.share(), cost.micros()));
        }
        return lost;
    }

    private long clear(TrainingJob job) {
        LostTime cost = job.stragglers().stragglerCost();
        long lost = 0;
        if (cost != null && job.incidents().isOpen(Kind.STRAGGLERS)) {
            lost = cost.settle();
            job.lifecycle(findings).charge(Kind.STRAGGLERS, job.cost(cost.meanShare(), cost.micros()));
        }
        end(job, StragglerText.RECOVERED);
        return lost;
    }

    public void end(TrainingJob job, String why) {
        job.lifecycle(findings).clear(Kind.STRAGGLERS, why);
    }
}
