package dev.laggard.simulate;

/**
 * An item and what it waits for. Numbers are places in the stage's program.
 *
 * <p>As in PyTorch, every task waits for what was enqueued before it on its own stream and on the main one.
 *
 * @param after tasks on other streams that it waits for too
 * @param cpuAfter the task whose end the CPU awaits before enqueueing this one, or -1. A place that is not earlier
 *     than its own means that task of the step before
 */
@SuppressWarnings("ArrayRecordComponent")
record Task(Item item, Task.Stream stream, int[] after, int cpuAfter) {

    /** CUDA streams. PyTorch gives each communicator one, so calls of the same communicator never overlap. */
    enum Stream {
        MAIN,
        DATA,
        INNER,
        OUTER,
        FORWARD_SEND,
        FORWARD_RECEIVE,
        BACKWARD_SEND,
        BACKWARD_RECEIVE;

        static final int COUNT = values().length;

        @SuppressWarnings("EnumOrdinal")
        int index() {
            return ordinal();
        }
    }

    /** A task outside the program, for which the CPU does not wait. */
    static Task alone(Item item) {
        return new Task(item, Stream.MAIN, new int[0], -1);
    }
}
