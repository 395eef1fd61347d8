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
import dev.laggard.verdict.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether a job hangs. The rules are tried in order until one decides. One fault gives one reason, so the first
 * verdict stands until the job recovers.
 */
public final class HangJudge {
    /** A watchdog's victim also looks like a crash, and ranks that wait for a crashed one also look stalled. */
    private static final List<HangRule> RULES =
            List.of(new WatchdogVictimRule(), new CrashRule(), new VanishedRule(), new StallRule());

    /** CoMMA's usual heartbeat interval: the counters change no more often. */
    private static final long REDIAGNOSE_EVERY = 10 * SECOND;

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
        state.enter(Phases.of(job, tick));
        learnPauseIfOver(job);
        long refund = clearIfRecovered(job);

        Kind open = state.open();
        Verdict standing = open == null ? null : job.incidents().verdict(open);
        Verdict verdict = standing == null ? apply(decide(job), job) : rediagnose(standing, job);
        if (verdict == null) {
            return -refund;
        }
        if (standing == null) {
            state.open(verdict.kind(), verdict.since(), tick.now());
        }
        return report(verdict, job) - refund;
    }

    private HangRule.Outcome decide(TrainingJob job) {
        if (tick.isInOutage()) {
            return HangRule.Outcome.NO_VERDICT;
        }
        var situation = new HangRule.Situation(job, tick, new Departures(job, tick), pauses);
        for (HangRule rule : RULES) {
            HangRule.Outcome outcome = rule.evaluate(situation);
            if (outcome.decides()) {
                return outcome;
            }
        }
        return HangRule.Outcome.NO_VERDICT;
    }

    private @Nullable Verdict apply(HangRule.Outcome outcome, TrainingJob job) {
        String signature = outcome.stallSignature();
        if (signature != null) {
            noteStall(signature, job);
        }
        return outcome.verdict();
    }

    private void noteStall(String signature, TrainingJob job) {
        job.hangs().noteStall(signature, job.progress().last(), pauses.toleratedMicros(signature, tick.thresholds()));
    }

    /** A stall that named nobody may be placed once a silent node is heard again. */
    private Verdict rediagnose(Verdict standing, TrainingJob job) {
        boolean unplaced =
                standing.kind() == Kind.STALLED_RANK && standing.nodes().isEmpty();
        boolean sameStall = job.progress().last() == job.hangs().stalledSince();
        if (!unplaced || !sameStall || !job.allAre(Liveness.ALIVE) || !tick.isEvery(REDIAGNOSE_EVERY)) {
            return standing;
        }
        Stall stall = Stall.diagnose(job);
        noteStall(stall.signature(), job);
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
        // Arrival times are whole seconds, so progress within one of the stall's start may be from before it.
        boolean over = state.stalledSince() != 0
                && Math.min(progress.last(), progress.lowerBound()) > state.stalledSince() + SECOND;
        if (over && progress.last() >= state.openedAt()) {
            pauses.remember(state.stallSignature(), progress.last() - state.stalledSince());
            state.endStall();
        }
    }

    /** Returns the time that was charged although the job was already running again. */
    private long clearIfRecovered(TrainingJob job) {
        HangState state = job.hangs();
        Kind open = state.open();
        if (open == null) {
            return 0;
        }
        HangReason reason = HangReason.of(open);
        long refund = 0;
        if (reason.hasRecovered(job)) {
            if (reason.holdsGpus()) {
                refund = state.refundFrom(job.progress().last());
                job.lifecycle(findings).charge(open, job.cost(1, state.lostMicros()));
            }
            job.lifecycle(findings).clear(open, HangText.recovery(reason));
            state.close();
        } else if (reason == HangReason.STALL && job.allAre(Liveness.CLOSED)) {
            job.lifecycle(findings).clear(open, HangText.CLOSED_AFTER_STALL);
            state.close();
        }
        return refund;
    }
}
