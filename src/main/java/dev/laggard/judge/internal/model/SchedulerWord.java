package dev.laggard.judge.internal.model;

import dev.laggard.telemetry.JobState;
import org.jspecify.annotations.Nullable;

/** What the agent on a process's node last passed on from the scheduler. */
public final class SchedulerWord {
    private JobState.@Nullable State state;
    private long since;
    private boolean leftWhileRunning;

    /** @param hasLeft whether the process had closed or exited by then */
    void add(JobState.State said, boolean hasLeft, long now) {
        leftWhileRunning |= hasLeft && said == JobState.State.RUNNING && !isEnd();
        if (state == null || !state.isEnd() || said.compareTo(state) > 0) {
            since = said == state ? since : now;
            state = said;
        }
    }

    /** A process that writes again has been resumed. */
    void onHeartbeat(long sentAt) {
        state = state == JobState.State.SUSPENDED && sentAt > since ? null : state;
    }

    public JobState.@Nullable State state() {
        return state;
    }

    public boolean isEnd() {
        return state != null && state.isEnd();
    }

    /** When the present state was first heard. */
    public long since() {
        return since;
    }

    /** Whether the job was still running after the process had left, so that the scheduler did not make it leave. */
    public boolean leftWhileRunning() {
        return leftWhileRunning;
    }
}
