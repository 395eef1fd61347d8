package dev.laggard.judge.internal.hang;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.explain.HardwareEvidence;
import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.judge.internal.model.HangState;
import dev.laggard.judge.internal.model.KnownPauses;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.Progress;
import dev.laggard.judge.internal.model.Roster;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.telemetry.JobState;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Topic;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether a job hangs. The rules are tried in order until one decides. One fault gives one reason, so a verdict
 * stands until the job recovers or a surer fact replaces it: a crash, or the scheduler's word that the job is over.
 */
public final class HangJudge {
    private static final HangRule CRASH = new CrashRule();

    /** Ranks that wait for a crashed one also look stalled. */
    private static final List<HangRule> RULES = List.of(CRASH, new VanishedRule(), new StallRule());

    /** CoMMA's usual heartbeat interval: the counters change no more often. */
    private static final long REDIAGNOSE_EVERY = 10 * SECOND;

    /** A failed job's incident stays open for one scrape of {@code deploy/prometheus}, or no alert would fire. */
    private static final long MIN_OPEN = 15 * SECOND;

    private final Roster roster;
    private final KnownPauses pauses;
    private final Tick tick;
    private final FindingBuffer findings;

    public HangJudge(Roster roster, KnownPauses pauses, Tick tick, FindingBuffer findings) {
        this.roster = roster;
        this.pauses = pauses;
        this.tick = tick;
        this.findings = findings;
    }

    /** Returns the job time newly lost, which is negative if too much had been charged. */
    public long judge(TrainingJob job) {
        HangState state = job.hangs();
        if (state.phase() == HangState.Phase.STOPPED && job.schedulerEnd() != null) {
            return 0;
        }
        boolean hadEnded = job.hasEnded();
        state.enter(Phases.of(job, tick));
        Departures departures = new Departures(job, tick);
        learnPauseIfOver(job);
        long refund = clearIfRecovered(job, departures);
        if (isStopped(job, departures, hadEnded)) {
            state.enter(HangState.Phase.STOPPED);
            state.close();
            return -refund;
        }
        var situation = new HangRule.Situation(job, tick, departures, pauses);
        Kind open = state.open();
        Verdict standing = open == null ? null : job.incidents().verdict(open);
        Verdict verdict = standing == null ? decide(situation) : revise(standing, situation);
        if (!tick.isInOutage()) {
            boolean blind = verdict != null && verdict.kind() == Kind.PROGRESS_NOT_VISIBLE;
            job.lifecycle(findings).update(Kind.PROGRESS_NOT_VISIBLE, blind ? verdict : null);
        }
        if (verdict == null || verdict.kind().topic() != Topic.HANG) {
            return -refund;
        }
        if (standing == null) {
            state.open(verdict.kind(), verdict.since(), tick.now());
        } else if (verdict.kind() != standing.kind()) {
            job.lifecycle(findings).clear(standing.kind(), HangText.REPLACED_BY_CRASH);
            state.replace(verdict.kind(), tick.now());
        }
        return report(verdict, job) - refund;
    }

    /** Whether the scheduler says that the job is over, and any failure in it has been reported. */
    private boolean isStopped(TrainingJob job, Departures departures, boolean hadEnded) {
        JobState.State end = job.schedulerEnd();
        if (end == null) {
            return false;
        }
        HangState state = job.hangs();
        if (end.isIntended() && departures.wereIntended()) {
            return true;
        }
        if (state.open() != null) {
            return tick.now() - state.openedAt() >= MIN_OPEN;
        }
        // A lost node shows only once its heartbeats are overdue.
        return (hadEnded && job.hasEnded()) || tick.now() - job.schedulerEndAt() > tick.thresholds().teardown;
    }

    private @Nullable Verdict decide(HangRule.Situation situation) {
        if (tick.isInOutage()) {
            return null;
        }
        for (HangRule rule : RULES) {
            HangRule.Outcome outcome = rule.evaluate(situation);
            if (outcome.decides()) {
                Stall stall = outcome.stall();
                if (stall != null) {
                    noteStall(stall);
                }
                return outcome.verdict();
            }
        }
        return null;
    }

    private void noteStall(Stall stall) {
        stall.job().hangs().noteStall(stall.signature(), stall.since(), stall.toleratedMicros(pauses, tick));
    }

    private Verdict revise(Verdict standing, HangRule.Situation situation) {
        TrainingJob job = situation.job();
        if (standing.kind() != Kind.STALLED_RANK || tick.isInOutage()) {
            return standing;
        }
        Verdict surer = CRASH.evaluate(situation).verdict();
        if (surer != null && surer.kind() == Kind.MISSING_HEARTBEAT) {
            return surer;
        }
        if (job.hasEnded()) {
            return StallText.afterTheJobEnded(standing);
        }
        if (!job.allAre(Liveness.ALIVE) || !tick.isEvery(REDIAGNOSE_EVERY)) {
            return standing;
        }
        // A stall may be placed once a silent node is heard again, or hardware readings arrive.
        Stall stall = Stall.diagnose(job, Standstill.during(job, tick), tick);
        boolean better = standing.nodes().isEmpty() || stall.placement().basis() == Placement.Basis.HARDWARE;
        if (!better || stall.since() != job.hangs().stalledSince()) {
            return standing;
        }
        noteStall(stall);
        return StallText.verdict(stall);
    }

    private long report(Verdict verdict, TrainingJob job) {
        HangReason reason = HangReason.of(verdict.kind());
        if (!reason.holdsGpus()) {
            job.lifecycle(findings).raise(verdict, job.cost(0, 0));
            return 0;
        }
        // Once the processes are gone, the GPUs are free for other work.
        long lost = job.hangs().chargeUpTo(job.hasEnded() ? job.lastHeard() : tick.now());
        job.lifecycle(findings)
                .raise(
                        HardwareEvidence.addTo(verdict, roster, tick.now()),
                        job.cost(1, job.hangs().lostMicros()));
        return lost;
    }

    private void learnPauseIfOver(TrainingJob job) {
        HangState state = job.hangs();
        Progress progress = job.progress();
        // A heartbeat can be a moment late, so progress within a second of the stall's start may be from before it.
        long stoppedBy = state.stalledSince() + SECOND;
        boolean moved = state.stalledSince() != 0 && Math.min(progress.last(), progress.lowerBound()) > stoppedBy;
        if (moved && progress.last() >= state.openedAt() && Standstill.ofPart(job, stoppedBy) == null) {
            pauses.remember(state.stallSignature(), progress.last() - state.stalledSince());
            state.endStall();
        }
    }

    /** Returns the time that was charged although the job was already running again. */
    private long clearIfRecovered(TrainingJob job, Departures departures) {
        HangState state = job.hangs();
        Kind open = state.open();
        if (open == null) {
            return 0;
        }
        HangReason reason = HangReason.of(open);
        long refund = 0;
        if (reason.hasRecovered(job, departures)) {
            if (reason.holdsGpus()) {
                refund = state.refundFrom(job.progress().last());
                job.lifecycle(findings).charge(open, job.cost(1, state.lostMicros()));
            }
            job.lifecycle(findings).clear(open, HangText.recovery(reason));
            state.close();
        } else if (reason == HangReason.STALL
                && state.phase() == HangState.Phase.FINISHED
                && job.allAre(Liveness.CLOSED)) {
            job.lifecycle(findings).clear(open, HangText.CLOSED_AFTER_STALL);
            state.close();
        }
        return refund;
    }
}
