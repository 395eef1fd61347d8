package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.waits.Waiter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A process in the wait-for graph: who waits for it, and where it waits itself. */
final class WaitNode implements Waiter {
    private final TrainingProcess process;
    private final List<WaitEdge> incoming = new ArrayList<>(0);
    private final List<Communicator> aheadIn = new ArrayList<>(0);
    private boolean waits;

    WaitNode(TrainingProcess process) {
        this.process = process;
    }

    void addIncoming(WaitEdge edge) {
        incoming.add(edge);
    }

    void waitInCollective(Communicator communicator) {
        waits = true;
        aheadIn.add(communicator);
    }

    void waitInTransfer() {
        waits = true;
    }

    TrainingProcess process() {
        return process;
    }

    List<WaitEdge> incoming() {
        return incoming;
    }

    /** The communicators in whose collectives it waits. */
    List<Communicator> aheadIn() {
        return aheadIn;
    }

    @Override
    public boolean waits() {
        return waits;
    }

    boolean isBehindIn(Communicator communicator) {
        return incoming.stream().anyMatch(edge -> edge.behind().communicator() == communicator);
    }

    @Override
    public int waiters() {
        return incoming.stream().mapToInt(WaitEdge::waiters).max().orElse(0);
    }

    /**
     * How many wait for it in a communicator where it waits for them. No stall elsewhere can do that, since a
     * communicator's ranks make its calls in one order: they called different operations.
     */
    @Override
    public int mutualWaiters() {
        return incoming.stream()
                .filter(WaitEdge::isMutual)
                .mapToInt(WaitEdge::waiters)
                .max()
                .orElse(0);
    }

    @Override
    public boolean holdsUpHalfAGroup() {
        return incoming.stream()
                .anyMatch(edge -> edge.unit() == WaitEdge.Unit.BYTES
                        || 2 * edge.waiters() >= edge.behind().communicator().size());
    }

    /** In all its communicators. */
    long enqueued() {
        return process.memberships().stream()
                .mapToLong(CommunicatorRank::enqueuedInAll)
                .sum();
    }

    long callsBehind() {
        return callsBehind(member -> true);
    }

    long callsBehindInBusiest() {
        CommunicatorRank busiest = busiest();
        return callsBehind(member -> member == busiest);
    }

    private long callsBehind(Predicate<CommunicatorRank> where) {
        return incoming.stream()
                .filter(edge -> edge.unit() == WaitEdge.Unit.CALLS && where.test(edge.behind()))
                .mapToLong(edge -> edge.aheadAt() - edge.behindAt())
                .sum();
    }

    /** Its busiest communicator is its tensor-parallel group, if it has one, whose ranks move in lockstep. */
    @Nullable
    CommunicatorRank busiest() {
        return process.memberships().stream()
                .max(Comparator.comparingLong(CommunicatorRank::enqueuedInAll))
                .orElse(null);
    }
}
