package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.ExcessProfile;
import dev.laggard.judge.internal.model.LinkState;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.PipelineStages;
import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells which slow ranks may only be held up by another's fault. */
final class Victims {
    /** A victim can look slow by a part of its culprit's excess. Tuned on the scorecard. */
    static final double EXPLAINS = 2;
    /** Two ranks are as slow as each other within this factor. */
    static final double ALIKE = 2;
    /** A test at this part of its threshold may soon name its rank, which must be able to explain others by then. */
    static final double RISING = 0.4;

    private final TrainingJob job;
    private final Map<TrainingProcess, Double> byWork;
    private final Map<TrainingProcess, Double> byLateness;
    private final List<Long> onsetsOfSlowGpus = new ArrayList<>();
    private final List<Long> onsetsOfSlowLinks = new ArrayList<>();

    Victims(TrainingJob job) {
        this.job = job;
        this.byWork = risingShares(WorkState::work, test -> test.figures().lostShare());
        risingShares(WorkState::speed, test -> test.figures().lostShare())
                .forEach((process, share) -> byWork.merge(process, share, Math::max));
        this.byLateness = risingShares(WorkState::lateness, test -> Math.expm1(test.level()));
        findSureCauses();
    }

    boolean includes(SlowRank rank) {
        return mayWaitForAnotherStage(rank)
                || (!rank.isHoldup() && (isExplained(rank) || mayBeWaiting(rank) || mayWaitUnseen(rank)));
    }

    /** A suspect hands its work on late, which makes the rank at its place in another stage trail its peers. */
    private boolean mayWaitForAnotherStage(SlowRank rank) {
        return rank.process().stage() != TrainingProcess.NO_STAGE
                && rank.measure() != SlowRank.Measure.OWN_PAST
                && !rank.isNamedIn(job)
                && !rank.state().speed().hasReached(RISING)
                && (hasSuspectInAnotherStage(rank, Suspect.Cause.COMPUTE)
                        || (hasSuspectInAnotherStage(rank, Suspect.Cause.NETWORK) && !isEvenlySlow(rank)));
    }

    private boolean hasSuspectInAnotherStage(SlowRank rank, Suspect.Cause cause) {
        return job.stragglers().namesAny(cause)
                && !job.processes(other -> other.stage() != rank.process().stage()
                                && other.node() != rank.node()
                                && job.stragglers().isNamed(other.node(), cause))
                        .isEmpty();
    }

    private static boolean isEvenlySlow(SlowRank rank) {
        ExcessProfile profile = rank.state().profile();
        return profile != null && profile.even() >= FaultShape.MIN_CLEAR_SHARE;
    }

    private boolean isNamed(Node node) {
        return Arrays.stream(Suspect.Cause.values())
                .anyMatch(cause -> job.stragglers().isNamed(node, cause));
    }

    /** For each process with a test that is rising or higher, the greatest share of the time that one has measured. */
    private Map<TrainingProcess, Double> risingShares(
            Function<WorkState, @Nullable Cusum> measure, ToDoubleFunction<Cusum> share) {
        Map<TrainingProcess, Double> shares = new HashMap<>();
        for (TrainingProcess process : job.processes()) {
            WorkState state = process.work();
            Cusum test = state == null ? null : measure.apply(state);
            if (test != null && isRising(test)) {
                shares.put(process, share.applyAsDouble(test));
            }
        }
        return shares;
    }

    private boolean isRising(Cusum test) {
        return test.hasReached(RISING) && !test.isDismissed() && Coverage.isRecent(test.measuredAt(), job);
    }

    /** When each GPU that is slow at every site, and each slow link, began to be. */
    private void findSureCauses() {
        for (TrainingProcess process : job.processes()) {
            WorkState state = process.work();
            if (state != null && isRising(state.speed()) && state.isSlowEverywhere(RISING)) {
                onsetsOfSlowGpus.add(state.speed().since());
            }
            slowLinks(process, job).forEach(link -> onsetsOfSlowLinks.add(link.since()));
        }
    }

    /** A rank that is slow at some sites only, and since another turned slow, may be waiting for that one there. */
    private boolean mayBeWaiting(SlowRank rank) {
        Cusum speed = rank.state().speed();
        boolean isQuickSomewhere = ALIKE * speed.level() < rank.figures().excess() && !speed.hasReached(RISING);
        return rank.measure() != SlowRank.Measure.SPEED
                && (Coverage.isRecent(speed.measuredAt(), job) ? isQuickSomewhere : isWholeNodeSlow(rank.node()))
                && (onsetsOfSlowGpus.stream().anyMatch(onset -> rank.beganWith(onset, job))
                        || mayWaitForTheNetwork(rank));
    }

    private boolean mayWaitUnseen(SlowRank rank) {
        return !rank.isNamedIn(job)
                && rank.measure() != SlowRank.Measure.SPEED
                && (mayWaitUnseenForASuspect(rank)
                        || (rank.measure() == SlowRank.Measure.SPIKES && mayWaitUnseenForANic(rank.process(), job)));
    }

    /** A node that may share an unrecorded all-to-all with a suspect looks slow for as long as that one is. */
    private boolean mayWaitUnseenForASuspect(SlowRank rank) {
        return (isWholeNodeSlow(rank.node())
                        || rank.measure() == SlowRank.Measure.SPIKES
                        || rank.state().explainedAt() > rank.since())
                && CommonExcess.unseenGroup(rank.process(), job.processes()).stream()
                        .anyMatch(peer -> peer.node() != rank.node() && isNamed(peer.node()));
    }

    /** In an uneven all-to-all or a pipeline, the wait for a slow NIC may leave no timed record, and so look like work. */
    static boolean mayWaitUnseenForANic(TrainingProcess process, TrainingJob job) {
        WorkState state = Objects.requireNonNull(process.work());
        return !state.speed().hasReached(RISING)
                && ((state.dataExcuse() != null && job.stragglers().namesAny(Suspect.Cause.NETWORK))
                        || (process.stage() != TrainingProcess.NO_STAGE && pipelineHasSlowLink(process, job)));
    }

    private static boolean pipelineHasSlowLink(TrainingProcess process, TrainingJob job) {
        return process.memberships().stream()
                .filter(PipelineStages::isStage)
                .flatMap(member -> member.communicator().members().stream())
                .map(CommunicatorRank::process)
                .flatMap(stage -> slowLinks(stage, job))
                .findAny()
                .isPresent();
    }

    /** Over sockets a link to a late rank looks slow, so those do not count. */
    private static Stream<LinkState> slowLinks(TrainingProcess sender, TrainingJob job) {
        return sender.memberships().stream()
                .flatMap(member -> member.links().values().stream())
                .filter(link -> link.isRising() && !link.neverWaits() && Coverage.isCurrent(link, job));
    }

    private static boolean isWholeNodeSlow(Node node) {
        return node.processes().size() > 1
                && node.processes().stream()
                        .map(TrainingProcess::work)
                        .allMatch(state -> state != null && state.work().hasReached(RISING));
    }

    /** A slow NIC's own node waits in the same calls as its victims do, and so looks as slow. */
    private boolean mayWaitForTheNetwork(SlowRank rank) {
        List<SlowNode> named = job.stragglers().slowNodes().stream()
                .filter(node -> node.isNamed() && node.latest().cause() == Suspect.Cause.NETWORK)
                .toList();
        if (!named.isEmpty()
                && rank.share() >= FaultShape.MIN_CLEAR_SHARE
                && named.stream().allMatch(node -> ALIKE * workExcess(node) < rank.share())) {
            return false;
        }
        return named.stream().anyMatch(node -> node.start() < rank.since())
                || onsetsOfSlowLinks.stream().anyMatch(onset -> rank.beganWith(onset, job));
    }

    private double workExcess(SlowNode slow) {
        String instance = slow.latest().suspect().instance();
        double most = 0;
        for (TrainingProcess process :
                job.processes(process -> process.node().instance().equals(instance))) {
            WorkState state = process.work();
            most = Math.max(
                    most, state == null ? 1 : Math.max(state.work().level(), byWork.getOrDefault(process, 0.0)));
        }
        return most;
    }

    private boolean isExplained(SlowRank rank) {
        if (rank.measure() == SlowRank.Measure.LATENESS) {
            // Whoever waits for the culprit is late in its other communicators, so only the latest node is named.
            return byWork.keySet().stream().anyMatch(other -> other.node() != rank.node())
                    || hasSlowLinkAwayFrom(rank.node())
                    || byLateness.entrySet().stream()
                            .filter(other -> other.getKey() != rank.process())
                            .anyMatch(other -> other.getKey().node() == rank.node()
                                    ? other.getValue() > ALIKE * rank.figures().lostShare()
                                    : ALIKE * other.getValue() > rank.figures().lostShare());
        }
        boolean named = rank.isNamedIn(job);
        return byWork.entrySet().stream()
                .filter(other -> other.getKey() != rank.process()
                        && (!named || other.getKey().node() == rank.node()))
                .anyMatch(other -> other.getValue() > EXPLAINS * rank.share());
    }

    /** Over sockets a link to a late rank looks slow, but any other slow link may be what makes the rank late. */
    private boolean hasSlowLinkAwayFrom(Node node) {
        for (Communicator communicator : job.communicators()) {
            for (CommunicatorRank from : communicator.members()) {
                for (var link : from.links().entrySet()) {
                    CommunicatorRank to = communicator.member(link.getKey());
                    if (to != null
                            && to.node() != node
                            && link.getValue().isSlow()
                            && Coverage.isCurrent(link.getValue(), job)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }
}
