package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.explain.Phrases;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Throughput;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Ids;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of the ranks that stand out are at fault. A rank is spared if it is like its peers in another
 * communicator, if a much slower rank explains it, or if it may have been waiting where CoMMA does not look.
 */
final class SlowRankRule {
    /** Without the GPU's arrivals, a victim's work looks longer by a part of the culprit's excess. */
    private static final double EXPLAINS = 3;

    final List<Attribution> blamed = new ArrayList<>();
    /** Slow, or waiting unseen for one that is. */
    final List<TrainingProcess> unplaced = new ArrayList<>();

    private record Case(CommunicatorRank member, Cusum excess, boolean byWork) {
        TrainingProcess process() {
            return member.process();
        }
    }

    private SlowRankRule() {}

    static SlowRankRule evaluate(TrainingJob job, Tick tick) {
        SlowRankRule rule = new SlowRankRule();
        rule.attribute(job, tick);
        return rule;
    }

    private void attribute(TrainingJob job, Tick tick) {
        double threshold = PeerComparison.threshold(job, tick);
        List<Case> cases = new ArrayList<>();
        double worstRising = 0;
        for (TrainingProcess process : job.processes()) {
            Case best = null;
            for (CommunicatorRank member : process.memberships()) {
                best = stronger(best, caseOf(member, member.work, true, job, tick));
                best = stronger(best, caseOf(member, member.lateness, false, job, tick));
                if (member.work != null
                        && member.work.score >= threshold / 2
                        && Coverage.isRecent(member.work.measuredAt, job)) {
                    worstRising = Math.max(worstRising, member.work.lostShare);
                }
            }
            if (best != null) {
                cases.add(best);
            }
        }
        for (Case suspect : cases) {
            if (Coverage.mayHaveWaitedUnseen(suspect.process())) {
                unplaced.add(suspect.process());
            } else if (Coverage.seesArrivals(suspect.member()) || worstRising < EXPLAINS * suspect.excess().lostShare) {
                blamed.add(blame(suspect));
            }
        }
    }

    private static @Nullable Case caseOf(
            CommunicatorRank member, @Nullable Cusum excess, boolean byWork, TrainingJob job, Tick tick) {
        if (excess == null || member.isClosed()) {
            return null;
        }
        if (!excess.convicted && excess.suffices && excess.measuredAt == tick.now()) {
            excess.convicted = byWork ? !isUsualElsewhere(member, excess) : delaysTheJob(member, excess, tick);
        }
        return excess.convicted && Coverage.isRecent(excess.measuredAt, job) ? new Case(member, excess, byWork) : null;
    }

    /** Work is the truer measure, unless it shows only a small part of what lateness shows. */
    private static @Nullable Case stronger(@Nullable Case a, @Nullable Case b) {
        if (a == null || b == null) {
            return a == null ? b : a;
        }
        return weight(b) > weight(a) ? b : a;
    }

    private static double weight(Case one) {
        return one.excess().lostShare * (one.byWork() ? EXPLAINS : 1);
    }

    /** Extra work that every replica has in the same place belongs to the program, not to a machine. */
    private static boolean isUsualElsewhere(CommunicatorRank member, Cusum excess) {
        for (CommunicatorRank other : member.process().memberships()) {
            if (other != member
                    && other.communicator().spansNodes()
                    && other.work != null
                    && other.work.measuredAt >= excess.since
                    && other.work.score == 0
                    && other.work.lostShare < excess.lostShare / EXPLAINS) {
                return true;
            }
        }
        return false;
    }

    /** A CPU that is far ahead of its GPU can enqueue late and delay nobody. */
    private static boolean delaysTheJob(CommunicatorRank member, Cusum lateness, Tick tick) {
        double least = tick.thresholds().minExcess;
        Throughput pace = Objects.requireNonNull(member.communicator().slicer).pace;
        return lateness.lostShare >= least * lateness.peers
                || pace.since(lateness.since) >= (1 + least) * pace.before(lateness.since);
    }

    private static Attribution blame(Case suspect) {
        CommunicatorRank member = suspect.member();
        Cusum excess = suspect.excess();
        double perCollective =
                Objects.requireNonNull(member.communicator().slicer).pace.since(excess.since);
        double lostShare = Math.max(0, Math.min(1, excess.lostShare));
        double delay = Double.isNaN(perCollective) ? 0 : lostShare * perCollective;
        String where = " in communicator " + Ids.comm(member.comm());
        String statement = Phrases.capitalised(Phrases.process(member.process()))
                + (suspect.byWork()
                        ? " spends " + Phrases.percent(excess.own) + " of the time on its own work; its peers" + where
                                + " spend " + Phrases.percent(excess.peers) + ", and wait for it."
                        : " enqueues each collective" + where + " " + Phrases.time(Math.round(delay))
                                + " after its peers, on average.");
        String measure = suspect.byWork() ? "own work, ms per second" : "enqueue to end of collectives, ms per second";
        var slowness = new Suspect.Slowness(
                Suspect.Cause.COMPUTE,
                Math.round(delay),
                excess.fraction(),
                measure,
                1e3 * excess.own,
                1e3 * excess.peers);
        Confidence confidence = suspect.byWork() && Coverage.seesArrivals(member) ? Confidence.HIGH : Confidence.MEDIUM;
        // Without it, the job would still wait for whichever rank is slowest at each step.
        double slack = suspect.byWork() ? Objects.requireNonNull(member.communicator().slicer).imbalance : 0;
        return new Attribution(
                member.process(),
                excess.since,
                Math.max(lostShare / 4, lostShare - slack),
                slowness,
                Action.INVESTIGATE,
                confidence,
                statement,
                List.of());
    }
}
