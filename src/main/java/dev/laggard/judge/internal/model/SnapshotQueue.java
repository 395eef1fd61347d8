package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.track.Mark;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A member's marks that no slice has used yet, and the one at which its next slice starts. */
public final class SnapshotQueue {
    private static final int MOST = 128;
    private static final long MIN_PATIENCE = 15 * SECOND;

    public final List<Mark> pending = new ArrayList<>();

    @Nullable
    public Mark base;

    private long arrived;
    /** CoMMA's buffer makes marks come in bursts, this far apart. */
    private long burstGap = 2 * MIN_PATIENCE;

    public void add(Mark mark, long now) {
        if (arrived != 0 && now > arrived) {
            burstGap = Math.max(now - arrived, burstGap - burstGap / 4);
        }
        arrived = now;
        if (isFull()) {
            pending.remove(0);
        }
        pending.add(mark);
    }

    public boolean isFull() {
        return pending.size() >= MOST;
    }

    /** Whether a slice should wait for it. */
    public boolean isAwaited(long now) {
        return now - arrived <= Math.max(MIN_PATIENCE, 2 * burstGap);
    }

    public int indexOf(long id) {
        for (int i = 0; i < pending.size(); i++) {
            if (pending.get(i).id() == id) {
                return i;
            }
        }
        return -1;
    }

    /** Starts the next slice at this mark, or at none if the member lacks it. */
    public void cut(long id) {
        int index = indexOf(id);
        base = index < 0 ? null : pending.get(index);
        pending.subList(0, index + 1).clear();
    }
}
