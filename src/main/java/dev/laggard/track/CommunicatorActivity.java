package dev.laggard.track;

import java.util.Map;

/**
 * How far a process's records have got in one communicator.
 *
 * @param latest the last moment at which a record shows it at work there, by the node's clock
 * @param recorded the highest {@code seq_num} by operation name, as in a heartbeat
 * @param carriesData whether any call was a send, a receive or a large collective
 * @param anyTimed whether CoMMA has timed any call
 */
public record CommunicatorActivity(
        long comm, long latest, Map<String, Long> recorded, boolean carriesData, boolean anyTimed, LastCall lastCall) {

    /** What the records say of the call that was enqueued last. */
    public enum LastCall {
        FINISHED,
        /** Reclaimed, as calls of its kind often are, finished or not. */
        UNTIMED,
        /** Reclaimed, although calls of its kind are timed: it was stuck, or cut off by an abort. */
        UNFINISHED
    }
}
