package dev.laggard.judge.internal.model;

import dev.laggard.judge.internal.stats.NoiseModel;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a job keeps between comparisons of its ranks and links. */
public final class StragglerState {
    private final SortedMap<Integer, PeerGroup> groups = new TreeMap<>();
    private final NoiseModel driftNoise = new NoiseModel();
    private final LinkBaseline links = new LinkBaseline();
    private final PaceHistory pace = new PaceHistory();
    private final List<SlowNode> slowNodes = new ArrayList<>();

    private @Nullable FrontierLags frontierLags;
    private long cutUpToTs;
    private long comparedAt;
    private long hostBoundSince;
    private long gpuBoundAt;

    private @Nullable LostTime stragglerCost;
    private @Nullable LostTime slowdownCost;
    private boolean slowdownRecurs;

    public PeerGroup group(int role) {
        return groups.computeIfAbsent(role, key -> new PeerGroup());
    }

    public Map<Integer, PeerGroup> groups() {
        return groups;
    }

    /** The noise of whole groups against their own past. */
    public NoiseModel driftNoise() {
        return driftNoise;
    }

    public LinkBaseline links() {
        return links;
    }

    public PaceHistory pace() {
        return pace;
    }

    /** Those that are named, and those that were lately. The caller keeps it current. */
    public List<SlowNode> slowNodes() {
        return slowNodes;
    }

    public @Nullable SlowNode slowNode(String instance, Suspect.Cause cause) {
        return slowNodes.stream()
                .filter(node -> node.is(instance, cause))
                .findFirst()
                .orElse(null);
    }

    /** Null unless the steps are long enough for heartbeats to show who is late. */
    public @Nullable FrontierLags frontierLags() {
        return frontierLags;
    }

    public void setFrontierLags(@Nullable FrontierLags lags) {
        frontierLags = lags;
    }

    /** The end of the last window, by the nodes' clocks. */
    public long cutUpToTs() {
        return cutUpToTs;
    }

    public void cutUpTo(long endTs) {
        cutUpToTs = endTs;
    }

    public void noteComparison(long at) {
        comparedAt = at;
    }

    /** The end of the last window in which a slow GPU would have shown. */
    public long comparedAt() {
        return comparedAt;
    }

    public void noteHostBound(long at) {
        hostBoundSince = hostBoundSince == 0 ? at : hostBoundSince;
    }

    public boolean isNamed(Node node, Suspect.Cause cause) {
        SlowNode known = slowNode(node.instance(), cause);
        return known != null && known.isNamed();
    }

    public boolean namesAny(Suspect.Cause cause) {
        return slowNodes().stream()
                .anyMatch(node -> node.isNamed() && node.latest().cause() == cause);
    }

    /** Whether some ranks had been seen to follow their CPUs more than others by then. */
    public boolean wasHostBoundBy(long time) {
        return hostBoundSince != 0 && hostBoundSince <= time;
    }

    public void noteGpuBound(long at) {
        gpuBoundAt = at;
    }

    /** Whether every GPU has trailed its CPU at some time since then. */
    public boolean wasGpuBoundSince(long time) {
        return gpuBoundAt > time;
    }

    /** The cost of the straggler incident, for as long as that can reopen. */
    public @Nullable LostTime stragglerCost() {
        return stragglerCost;
    }

    public void setStragglerCost(@Nullable LostTime cost) {
        stragglerCost = cost;
    }

    /** The cost of the open slowdown that no suspect explains. */
    public @Nullable LostTime slowdownCost() {
        return slowdownCost;
    }

    public void setSlowdownCost(@Nullable LostTime cost) {
        slowdownCost = cost;
    }

    /** Whether that slowdown is of some steps, again and again, and not of them all. */
    public boolean slowdownRecurs() {
        return slowdownRecurs;
    }

    public void setSlowdownRecurs(boolean recurs) {
        slowdownRecurs = recurs;
    }
}
