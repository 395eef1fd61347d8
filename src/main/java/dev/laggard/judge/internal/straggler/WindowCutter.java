package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.SnapshotQueue;
import dev.laggard.judge.internal.stats.Quantiles;
import dev.laggard.track.Mark;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts a communicator's time into slices at marks that all its ranks share. */
final class WindowCutter {
    /** How far the quickest messages of two nodes can differ in their delay. */
    private static final long DATING_ERROR = 3 * SECOND;

    private WindowCutter() {}

    /** Returns null until the next slice is complete. */
    static @Nullable Window next(Communicator communicator, long leastWall, long now) {
        while (true) {
            List<SnapshotQueue> awaited = new ArrayList<>(communicator.members().size());
            for (CommunicatorRank member : communicator.members()) {
                if (member.marks() != null
                        && !member.isClosed()
                        && member.marks().isAwaited(now)) {
                    if (member.marks().pending.isEmpty()) {
                        return null;
                    }
                    awaited.add(member.marks());
                }
            }
            Mark shared = firstShared(awaited, leastWall);
            if (shared == null) {
                return null;
            }
            Window slice = cut(communicator, shared.id());
            if (slice != null) {
                return slice;
            }
        }
    }

    private static @Nullable Mark firstShared(List<SnapshotQueue> queues, long leastWall) {
        if (queues.isEmpty()) {
            return null;
        }
        SnapshotQueue guide =
                queues.stream().filter(queue -> queue.base != null).findFirst().orElse(queues.get(0));
        // A rank that never shares a mark must not stop the rest for good.
        int mayLack = guide.isFull() ? queues.size() / 2 : 0;
        for (Mark mark : guide.pending) {
            // A clock that was set back must not put the cut off until it has caught up.
            boolean longEnough = guide.base == null || Math.abs(mark.end() - guide.base.end()) >= leastWall;
            if ((longEnough || guide.isFull()) && isShared(mark, queues, mayLack)) {
                return mark;
            }
        }
        if (guide.isFull()) {
            guide.base = null;
        }
        return null;
    }

    private static boolean isShared(Mark mark, List<SnapshotQueue> queues, int mayLack) {
        int lacking = 0;
        for (SnapshotQueue queue : queues) {
            if (queue.indexOf(mark.id()) < 0 && ++lacking > mayLack) {
                return false;
            }
        }
        return true;
    }

    private static @Nullable Window cut(Communicator communicator, long id) {
        List<Window.Sample> samples = new ArrayList<>(communicator.members().size());
        for (CommunicatorRank member : communicator.members()) {
            if (member.marks() != null) {
                Mark from = member.marks().base;
                member.marks().cut(id);
                if (from != null && member.marks().base != null) {
                    samples.add(new Window.Sample(member, from, member.marks().base));
                }
            }
        }
        if (samples.isEmpty()) {
            return null;
        }
        if (samples.get(0).to().isCounted()) {
            removeMiscounted(samples);
        }
        long wall = (long) Quantiles.sampled(samples, Window.Sample::wall).median();
        long collectives =
                (long) Quantiles.sampled(samples, Window.Sample::collectives).lowerMedian();
        // A rank whose slice has another length had its clock stepped, or lost its totals.
        samples.removeIf(sample -> Math.abs(sample.wall() - wall) > wall / 4 || sample.collectives() != collectives);
        return wall > 0 && collectives > 0 && !samples.isEmpty() ? new Window(wall, collectives, samples) : null;
    }

    /** A rank that counts wrong marks another moment than its peers, at which the whole job may be slower. */
    private static void removeMiscounted(List<Window.Sample> samples) {
        List<Window.Sample> dated =
                samples.stream().filter(Window.Sample::isDated).toList();
        if (!dated.isEmpty()) {
            long usual =
                    (long) Quantiles.sampled(dated, Window.Sample::datedEnd).lowerMedian();
            samples.removeIf(sample -> sample.isDated() && Math.abs(sample.datedEnd() - usual) > DATING_ERROR);
        }
    }
}
