package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.stats.Occasions;
import java.util.List;

/** Picks from a {@link LossAccount} the nodes whose own work took the lost time while the others waited. */
final class Culprits {
    /** Every rank is tested at every window, so chance must almost never reach these. */
    private static final double LAG_SIGMAS = 5;

    private static final double LEAD_SIGMAS = 6;

    /** A culprit's part of the loss is this far above that of any node that waits. Tuned on the scorecard, like the next two. */
    static final double MIN_LEAD = 0.6;

    /** Several nodes are named only if their parts are this near each other. */
    private static final double ALIKE = 0.65;

    /** Garbage collections and slow storage hit all ranks. By chance they can give one most of a loss, but not this much. */
    private static final double MIN_PART_OF_UNEVEN_DELAYS = 0.8;

    /** Slow storage delays any node, so the odds must be this long against so many delays all falling on one. */
    private static final double MIN_ODDS = 100;
    /** A node with this many times fewer windows than a suspect is no witness that the others waited. */
    private static final int MAX_UNWITNESSED = 3;

    private final TrainingJob job;
    private final LossAccount account;
    private final Thresholds thresholds;

    Culprits(TrainingJob job, LossAccount account, Thresholds thresholds) {
        this.thresholds = thresholds;
        this.job = job;
        this.account = account;
    }

    /** The worst process of each. */
    List<LossAccount.Entry> find() {
        List<LossAccount.Entry> plain = aboveThoseThatWait();
        return plain.isEmpty()
                ? UnseenWaiting.culprit(job, account).or(new TrailingHost(job, account)::culprit).stream()
                        .toList()
                : plain;
    }

    private List<LossAccount.Entry> aboveThoseThatWait() {
        List<LossAccount.Entry> nodes = account.worstOfEachNode();
        double top = nodes.isEmpty() ? 0 : nodes.get(0).part();
        int working = (int) nodes.stream()
                .filter(entry -> entry.part() > LossAccount.MAX_WAITING_PART * Math.max(1, top))
                .count();
        // Two machines do not stall at the same moments, so one of two such nodes is waiting unseen.
        if (working == 0
                || working == nodes.size()
                || 2 * working > job.nodeCount()
                || (working > 1 && account.loss().comesInLumps())) {
            return List.of();
        }
        LossAccount.Entry waiting = nodes.get(working);
        double least = Math.max(ALIKE * top, MIN_LEAD + Math.max(0, waiting.part()));
        List<LossAccount.Entry> suspects = nodes.subList(0, working);
        boolean stand = waiting.part() < 1
                && suspects.stream()
                        .allMatch(
                                entry -> entry.part() >= least && isBeyondChance(entry, waiting) && hasNoExcuse(entry));
        return stand && !new ProgramChange(job, account).mayExplain(suspects) ? suspects : List.of();
    }

    private boolean isBeyondChance(LossAccount.Entry entry, LossAccount.Entry waiting) {
        Loss loss = account.loss();
        double occasions = Occasions.count(entry.delays());
        boolean areFew = loss.occasions() < 2 * Loss.CLEAR_OCCASIONS;
        boolean mayHitAll = loss.occasions() < 4 * Loss.CLEAR_OCCASIONS || !loss.isSteady();
        return entry.hasFairPast()
                && MAX_UNWITNESSED * waiting.slowed().size() >= entry.slowed().size()
                && occasions >= Loss.CLEAR_OCCASIONS
                && (!mayHitAll || entry.part() >= MIN_PART_OF_UNEVEN_DELAYS)
                && (!loss.isLikeStorage() || Math.pow(job.nodeCount(), occasions - 1) >= MIN_ODDS)
                // As every GPU slows, a few heavy batches can fall on one rank.
                && (!areFew || waiting.part() <= LossAccount.MAX_WAITING_PART)
                && (account.sigmas(entry) >= LAG_SIGMAS
                        // Noise that the two share, such as where a window cuts the step, cancels between them.
                        || (occasions >= 2 * Loss.CLEAR_OCCASIONS && entry.sigmasAbove(waiting) >= LEAD_SIGMAS));
    }

    private boolean hasNoExcuse(LossAccount.Entry entry) {
        Claim claim = new Claim(new FaultShape(job, entry.process(), thresholds), account);
        return !claim.mayRunBehind()
                && !claim.mayTrailUnseen()
                && !claim.mayWaitForItsTwin()
                && 2 * entry.dataGrowth() < account.loss().share()
                && !account.isDueToData(other -> other.node() == entry.process().node())
                && !Victims.mayWaitUnseenForANic(entry.process(), job)
                && (!(account.drifts() || HostBound.mayDrift(job))
                        || new TrailingHost(job, account).canExplain(entry.process()));
    }
}
