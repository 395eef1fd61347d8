package dev.laggard.telemetry;

/** A JOB line: what the scheduler says of the job that the source's workload and scope belong to. */
public record JobState(long ts, State state) implements Signal {
    /** Slurm's names where it has them. Of two that describe an end, the later one here tells more. */
    public enum State {
        RUNNING,
        SUSPENDED,
        /** It is over, and the scheduler has not said how. */
        ENDED,
        COMPLETED,
        FAILED,
        OUT_OF_MEMORY,
        NODE_FAIL,
        /** Only this node's part, such as a pod, is being stopped. */
        TERMINATED,
        CANCELLED,
        TIMEOUT,
        REQUEUED,
        PREEMPTED;

        public boolean isEnd() {
            return this != RUNNING && this != SUSPENDED;
        }

        /** Whether the processes were meant to leave. */
        public boolean isIntended() {
            return switch (this) {
                case COMPLETED, TERMINATED, CANCELLED, TIMEOUT, REQUEUED, PREEMPTED -> true;
                case RUNNING, SUSPENDED, ENDED, FAILED, OUT_OF_MEMORY, NODE_FAIL -> false;
            };
        }
    }

    @Override
    public Type type() {
        return Type.JOB_STATE;
    }
}
