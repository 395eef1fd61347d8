package dev.laggard.simulate;

import dev.laggard.telemetry.OperationName;
import java.util.Map;

/** How NCCL, CoMMA, the tap and the agent are set up; {@link Scenario} says what each means. */
record Reporting(
        Detail detail,
        boolean reportsCloses,
        boolean tap,
        boolean jsonHeartbeats,
        double heartbeatSeconds,
        boolean pulses,
        boolean promptPulses,
        boolean schedulerWord,
        boolean hardware,
        double graphsFrom,
        double clockSpread,
        Map<Integer, Double> clockErrors) {

    /** CoMMA's threshold for a small message. */
    static final long SMALL_BYTES = 65_536;

    enum Detail {
        DEFAULT,
        DETAILED,
        FULL
    }

    boolean detailed() {
        return detail != Detail.DEFAULT;
    }

    boolean full() {
        return detail == Detail.FULL;
    }

    /** Replaying a CUDA graph repeats the numbers that it was captured with, unless NCCL's kernels report themselves. */
    boolean countsAt(double time) {
        return time < graphsFrom || full();
    }

    boolean records(OperationName name, long bytes) {
        return bytes > SMALL_BYTES || name == OperationName.ALL_REDUCE || (detailed() && !name.isPointToPoint());
    }

    /** Whether CoMMA learns when the call's network transfer ends. */
    boolean timesTransfer(Call call) {
        return call.route() == Call.Route.NETWORK || (call.route() == Call.Route.RELAYED && full());
    }

    /** Whether the record has a sending proxy operation. */
    boolean showsFirstSend(Call call) {
        return call.sendsOverNetwork() && (full() || (detailed() && !isSkipped(call) && !call.hasSmallShares()));
    }

    /** Whether the call's send steps reach the tap. */
    boolean showsSteps(Call call) {
        return call.sendsOverNetwork() && (full() || (!isSkipped(call) && call.bytes() > SMALL_BYTES));
    }

    private static boolean isSkipped(Call call) {
        return call.algorithm() == Algorithm.NVLS_TREE || call.route() == Call.Route.RELAYED;
    }
}
