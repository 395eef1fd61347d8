package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.Roster;
import dev.laggard.judge.internal.model.SlowNode;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.verdict.Suspect;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * Keeps a node named through the quiet spells of a fault that comes and goes.
 *
 * <p>A node is released once it has been measured as healthy for a calm period. Each time that it turns slow again that
 * period doubles. A released node is remembered for a while, and reopens its incident if it returns.
 */
final class SuspectTracker {
    /** Longer than the quiet spell of a GPU that throttles every minute; a recovery then shows in about a minute. */
    private static final long CALM = 45 * SECOND;

    private static final int CALM_STEPS = 4;
    /** A fault that lasted only this long is more likely a first burst than one that someone has mended. */
    private static final long MAX_BURST = 30 * SECOND;

    private static final long CALM_AFTER_A_BURST = 120 * SECOND;

    /** For sudden delays, the calm is this many of their intervals. */
    private static final int CALM_INTERVALS = 3;
    /** The calm doubles up to 24 minutes. */
    private static final int MAX_DOUBLINGS = 5;

    private static final long REMEMBER = 3_600 * SECOND;
    /** Evidence that resumes after a break of this long, or of two steps, is a return. Two of a link's windows. */
    private static final long MIN_BREAK = 20 * SECOND;
    /** A rank's test at this part of its threshold may be the start of a return. */
    private static final double RISING = 0.2;

    private final TrainingJob job;
    private final Roster roster;
    private final Thresholds thresholds;

    SuspectTracker(TrainingJob job, Roster roster, Thresholds thresholds) {
        this.job = job;
        this.thresholds = thresholds;
        this.roster = roster;
    }

    /** Returns the nodes that are named now, worst first. */
    List<SlowNode> update(List<SlowNode.Case> cases) {
        cases.forEach(this::note);
        List<SlowNode> all = job.stragglers().slowNodes();
        all.stream().filter(node -> node.isNamed() && isOver(node)).forEach(this::release);
        all.removeIf(
                node -> !node.isNamed() && job.progress().last() - node.latest().lastSlowAt() > REMEMBER);
        return all.stream()
                .filter(SlowNode::isNamed)
                .sorted(Comparator.comparingDouble(node -> -node.latest().share()))
                .toList();
    }

    private void release(SlowNode slow) {
        slow.release();
        Node node = roster.node(slow.latest().suspect().instance());
        if (node != null) {
            node.processes().stream()
                    .map(TrainingProcess::work)
                    .filter(Objects::nonNull)
                    .forEach(state -> {
                        state.forgetSpikes();
                        state.setHoldup(null);
                    });
        }
    }

    private void note(SlowNode.Case latest) {
        SlowNode node = job.stragglers().slowNode(latest.suspect().instance(), latest.cause());
        if (node == null) {
            node = new SlowNode();
            node.update(latest.from(Onset.of(job, thresholds, latest)), false);
            if (!isOver(node)) {
                job.stragglers().slowNodes().add(node);
            }
        } else if (latest.lastSlowAt() > node.latest().lastSlowAt()) {
            long quiet = latest.lastSlowAt() - node.latest().lastSlowAt();
            node.update(latest, quiet > Math.max(MIN_BREAK, 2 * Math.max(job.stepMicros(), latest.interval())));
        }
    }

    private boolean isOver(SlowNode slow) {
        SlowNode.Case latest = slow.latest();
        Node node = roster.node(latest.suspect().instance());
        long measuredAt = node == null ? 0 : measuredAt(node, latest.cause());
        if (node == null || !Coverage.isRecent(Math.max(measuredAt, latest.lastSlowAt()), job)) {
            return true;
        }
        long calm = Math.max(CALM << Math.min(MAX_DOUBLINGS, slow.returns()), CALM_STEPS * job.stepMicros());
        calm = latest.lastSlowAt() - slow.start() < MAX_BURST ? Math.max(calm, CALM_AFTER_A_BURST) : calm;
        calm = Math.max(calm, CALM_INTERVALS * latest.interval());
        long quiet = measuredAt - latest.lastSlowAt();
        return quiet >= (latest.cause() == Suspect.Cause.COMPUTE && isRising(node) ? 2 * calm : calm);
    }

    private static long measuredAt(Node node, Suspect.Cause cause) {
        long latest = 0;
        for (TrainingProcess process : node.processes()) {
            WorkState state = process.work();
            if (cause == Suspect.Cause.NETWORK) {
                latest = Math.max(latest, process.linkMeasuredAt());
            } else if (state != null) {
                Cusum lateness = state.lateness();
                latest = Math.max(
                        latest, Math.max(state.comparedAt(), state.work().measuredAt()));
                latest = Math.max(latest, lateness == null ? 0 : lateness.measuredAt());
            }
        }
        return latest;
    }

    private static boolean isRising(Node node) {
        return node.processes().stream()
                .map(TrainingProcess::work)
                .anyMatch(state -> state != null
                        && (state.work().hasReached(RISING) || state.speed().hasReached(RISING)));
    }
}
