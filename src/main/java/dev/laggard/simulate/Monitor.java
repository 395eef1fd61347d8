package dev.laggard.simulate;

import dev.laggard.telemetry.OperationName;
import java.util.function.Consumer;

/** One process's monitoring thread. It all-reduces on a schedule, for as long as every process, GPU and link lives. */
final class Monitor {
    private static final double FIRST_SECONDS = 3;
    /** The threads of different processes wake within this long of each other. */
    private static final double WAKE_SECONDS = 0.002;

    private final Training training;
    private final Member member;
    private final int peer;
    private final double period;
    private final Noise noise;
    private double due;
    private double wakes;

    Monitor(Attempt attempt, Training training, int rank) {
        this.training = training;
        member = Member.of(attempt.job(), Group.MONITOR, rank, attempt.seed());
        peer = member.spansNodes() ? member.ring()[0] : -1;
        period = attempt.job().chores().monitorEvery();
        noise = new Noise(attempt.seed(), "monitor", rank);
        due = attempt.start() + FIRST_SECONDS;
        wakes = due;
    }

    /** Gives the calls enqueued up to this time. */
    void runUntil(double time, Consumer<Call> out) {
        while (wakes <= time && due < training.finishedAt()) {
            double end = due + WAKE_SECONDS + 2 * Network.LATENCY_SECONDS;
            end = end < training.brokenAt() ? end : Double.POSITIVE_INFINITY;
            double reached = wakes + Timeline.LAUNCH_SECONDS;
            Call.Route route = peer >= 0 && member.leadsNode() ? Call.Route.NETWORK : Call.Route.LOCAL;
            out.accept(new Call(
                    member,
                    OperationName.ALL_REDUCE,
                    Algorithm.RING,
                    8,
                    peer,
                    route,
                    wakes,
                    reached,
                    reached,
                    end,
                    8,
                    0));
            due = Double.isFinite(end) ? due + period : end;
            wakes = due + noise.uniform() * WAKE_SECONDS;
        }
    }
}
