package dev.laggard.simulate;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Megatron's interleaved 1F1B schedule, as one list of all stages' passes and transfers in the order of an ideal run.
 * If every stage enqueues its part in that order, no two can wait for each other.
 */
final class Interleaving {
    private Interleaving() {}

    /** @param depth the chunk's place in the whole model, whose chunks are dealt to the stages in turn */
    record Pass(int batch, int depth, boolean forward) {
        int stage(Job job) {
            return depth % job.pipeline();
        }

        /** The pass that takes this one's output. */
        Pass next(Job job) {
            boolean turns = forward && depth == job.pipeline() * job.model().interleave() - 1;
            return turns ? new Pass(batch, depth, false) : new Pass(batch, depth + (forward ? 1 : -1), forward);
        }
    }

    /** A pass, or the transfer of its output. */
    record Event(int time, boolean isTransfer, Pass pass) {}

    static List<Event> of(Job job, boolean training) {
        List<Deque<Pass>> stages = new ArrayList<>();
        for (int stage = 0; stage < job.pipeline(); stage++) {
            stages.add(order(job, stage, training));
        }
        Map<Pass, Integer> inputAt = new HashMap<>();
        for (int batch = 0; batch < job.model().microbatches(); batch++) {
            inputAt.put(new Pass(batch, 0, true), 0);
        }
        int[] free = new int[job.pipeline()];
        List<Event> events = new ArrayList<>();
        for (int before = -1; events.size() > before; ) {
            before = events.size();
            for (Deque<Pass> left : stages) {
                while (!left.isEmpty() && inputAt.containsKey(left.getFirst())) {
                    Pass pass = left.removeFirst();
                    Pass next = pass.next(job);
                    int start = Math.max(free[pass.stage(job)], inputAt.getOrDefault(pass, 0));
                    int end = start + (pass.forward() ? 1 : 2);
                    free[pass.stage(job)] = end;
                    inputAt.put(next, end);
                    events.add(new Event(start, false, pass));
                    if (next.depth() >= 0 && next.depth() != pass.depth()) {
                        events.add(new Event(end, true, pass));
                    }
                }
            }
        }
        events.sort(Comparator.comparingInt(Event::time).thenComparing(event -> !event.isTransfer()));
        return events;
    }

    private static Deque<Pass> order(Job job, int stage, boolean training) {
        int stages = job.pipeline();
        int chunks = job.model().interleave();
        int total = job.model().microbatches() * chunks;
        int warmUp = Math.min(total, 2 * (stages - 1 - stage) + (chunks - 1) * stages);
        Deque<Pass> order = new ArrayDeque<>();
        for (int turn = 0; turn < total + warmUp; turn++) {
            if (turn < total) {
                order.add(pass(job, stage, turn, true));
            }
            if (training && turn >= warmUp) {
                order.add(pass(job, stage, turn - warmUp, false));
            }
        }
        return order;
    }

    /** Microbatches go in rounds of one for each stage, and a round goes through all of a stage's chunks. */
    private static Pass pass(Job job, int stage, int number, boolean forward) {
        int stages = job.pipeline();
        int chunks = job.model().interleave();
        int chunk = number / stages % chunks;
        int batch = number / (stages * chunks) * stages + number % stages;
        return new Pass(batch, (forward ? chunk : chunks - 1 - chunk) * stages + stage, forward);
    }
}
