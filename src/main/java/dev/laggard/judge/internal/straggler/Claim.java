package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Kind;

/** How good a claim one rank has, beside all others, to the loss of a {@link LossAccount}. */
record Claim(FaultShape shape, LossAccount account) {
    /** Another rank with this much of its part has as good a claim. Tuned on the scorecard, like the rest. */
    static final double TWIN = 0.75;
    /** A rank's part of the loss is at least this far above that of the ranks that wait. */
    private static final double MIN_LEAD = 0.3;
    /** A rank that waits unseen for the culprit has under half of its part, or two thirds on the same node. */
    private static final double OF_A_RIVAL = 0.45;

    private static final double OF_A_NEIGHBOUR = 0.65;
    /** A rank with this part of the loss, and a quarter of the suspect's, does not just wait. */
    private static final double MAX_WAITING = 0.5;
    /** Ranks that wait for a slow group have no more than this part, since their calls are no longer hidden. */
    private static final double WAITING_FOR_A_GROUP = -0.5;

    /** Slack in the job can hide most of an excess, but a loss this many times smaller is the wandering of its pace. */
    static final double MAX_PART = 7;
    /** Noise that hits all ranks can give one of them the loss of fewer windows than this, and a part of that of a few more. */
    private static final double MIN_OCCASIONS = 2.5;

    private static final double MIN_OCCASIONS_FOR_A_PART = 6;

    double part() {
        return account.part(process());
    }

    boolean isOutOfProportion() {
        return part() > MAX_PART;
    }

    /** Whether the lost time went into its own work, and nothing else explains that as well. */
    boolean holds() {
        double part = part();
        return part - account.waitingPart(process()) >= MIN_LEAD
                && (part >= MIN_LEAD || leadsItsRivals())
                && (!isOutOfProportion() || shape.job().incidents().isOpen(Kind.STRAGGLERS))
                && !isOutdone()
                && !account.isDueToData(other -> account.part(other) >= TWIN * part || standsIn(other))
                && !hasAnInnocentTwin()
                && !mayRunBehind()
                && (othersOnlyWait() || (shape.hasLostSpeed() && !shape.isUneven()))
                && (shape.isSlowGpu()
                        || account.occasions(process()) >= (part >= TWIN ? MIN_OCCASIONS : MIN_OCCASIONS_FOR_A_PART));
    }

    /** Whether its whole all-to-all group has its part, with no sign that their GPUs are slow or that the others only wait. */
    boolean mayRunBehind() {
        // Against a small loss, a little drift makes any part look great.
        boolean othersWait = account.waitingPart(process()) <= WAITING_FOR_A_GROUP
                && account.loss().share() >= FaultShape.MIN_CLEAR_SHARE;
        return !shape.hasLostSpeed()
                && !shape.isEvenlySlowBy(
                        Math.max(FaultShape.MIN_CLEAR_SHARE, account.loss().share()) / 2)
                && !othersWait
                && AllToAllGroup.of(process()).shares(part(), account::part);
    }

    /** Without the GPUs' arrivals, nothing shows that the CPUs set the pace, and that slow storage has left one behind. */
    boolean mayTrailUnseen() {
        return account.loss().isLikeStorage()
                && !shape.hasLostSpeed()
                && Coverage.any(process(), Coverage::lacksArrivals);
    }

    /** Where splits can be too small to record, one rank may wait unseen for a slow host, and look just like it. */
    boolean mayWaitForItsTwin() {
        return shape.isUneven()
                && shape.hasOneDelay()
                && hasAnInnocentTwin()
                && !(account.greatestPart(other -> other != process() && isOnItsNode(other)) >= TWIN * part());
    }

    /** Under a tree, a rank's sends wait for every GPU of its node. */
    private boolean standsIn(TrainingProcess other) {
        return isOnItsNode(other) && Coverage.showsOnlyItsNode(process());
    }

    /** Beside a slow network, even a slow GPU can take next to none of the loss. */
    private boolean leadsItsRivals() {
        return !(account.greatestPart(this::isOnItsNode) - rival() < MIN_LEAD);
    }

    /** If they do not, every GPU has slowed, or all wait unseen for one that is slow at every call site. */
    private boolean othersOnlyWait() {
        // With uneven data, the ranks that have least of it wait whatever happens.
        double waiting = !shape.isUneven()
                ? account.waitingPart(process())
                : account.worstOfEachNode().stream()
                        .filter(entry -> !isOnItsNode(entry.process()))
                        .mapToDouble(LossAccount.Entry::part)
                        .min()
                        .orElse(0);
        return waiting < Math.max(MAX_WAITING, part() / 4);
    }

    /**
     * Two hosts do not fail at one moment. If two nodes are delayed at one place in the step, one waits there unseen. With
     * uneven data, each may hold a copy of a hot expert.
     */
    private boolean hasAnInnocentTwin() {
        double twin = account.greatestRival(
                other -> !isOnItsNode(other) && other.stage() == process().stage());
        return twin >= TWIN * part() && (shape.hasOneDelay() || (shape.isUneven() && !shape.isSlowGpu()));
    }

    /** A rank with only a part of the loss must match its rivals, unless its GPU is slow. */
    boolean isOutdone() {
        double part = part();
        return part < ((part >= TWIN || shape.isSlowGpu()) ? OF_A_RIVAL : TWIN) * rival()
                || part < OF_A_NEIGHBOUR * account.greatestPart(this::isOnItsNode);
    }

    /** Whether the loss is on its node well above any other. */
    boolean standsAlone() {
        return !(rival() >= TWIN * account.greatestPart(this::isOnItsNode));
    }

    boolean isDueToItsData() {
        return account.isDueToData(other -> other == process());
    }

    private double rival() {
        return account.greatestRival(other -> !isOnItsNode(other));
    }

    private boolean isOnItsNode(TrainingProcess other) {
        return other.node() == process().node();
    }

    private TrainingProcess process() {
        return shape.process();
    }
}
