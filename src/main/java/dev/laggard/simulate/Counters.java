package dev.laggard.simulate;

import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.OperationName;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;

/** What a process's heartbeats say of one communicator. */
final class Counters {
    private static final OperationName[] NAMES = OperationName.values();

    final Member member;
    private final long[] last = new long[NAMES.length];
    /** Calls that may not yet have posted all that they will. */
    private final Deque<Call> posting = new ArrayDeque<>();

    private long posted;

    Counters(Member member) {
        this.member = member;
        Arrays.fill(last, -1);
    }

    void enqueue(OperationName name, long seq) {
        last[name.code()] = seq;
    }

    void countBytes(Call call) {
        while (!posting.isEmpty() && posting.getFirst().end() <= call.enqueued()) {
            posted += posting.removeFirst().sentBytes();
        }
        posting.add(call);
    }

    /** The time is not before any call's enqueueing. */
    Heartbeat.Active at(double time) {
        Map<String, Long> enqueued = new TreeMap<>();
        for (OperationName name : NAMES) {
            if (last[name.code()] >= 0) {
                enqueued.put(name.label(), last[name.code()]);
            }
        }
        long bytes = posted;
        for (Call call : posting) {
            bytes += call.postedBy(time);
        }
        return new Heartbeat.Active(member.comm(), member.rank(), enqueued, bytes, Map.of(), Map.of());
    }

    Heartbeat.Closed closed() {
        return new Heartbeat.Closed(member.comm(), member.rank());
    }
}
