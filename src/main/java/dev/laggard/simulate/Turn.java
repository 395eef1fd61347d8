package dev.laggard.simulate;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The stages that must do an item together. Playing a step's turns in order never reaches a call before all that it
 * depends on, so the simulator needs no event queue.
 */
record Turn(List<Part> parts) {

    /** @param index the item's place in the stage's program */
    record Part(int stage, int index, Task task) {
        Item item() {
            return task.item();
        }
    }

    static List<Turn> ofStep(Job job, boolean training) {
        List<List<Task>> programs = IntStream.range(0, job.pipeline())
                .mapToObj(stage -> Program.of(job, stage, training))
                .toList();
        int[] next = new int[job.pipeline()];
        List<Turn> turns = new ArrayList<>();
        int before;
        do {
            before = turns.size();
            for (int stage = 0; stage < next.length; stage++) {
                List<Part> parts = ready(programs, next, stage);
                if (!parts.isEmpty()) {
                    parts.forEach(part -> next[part.stage()]++);
                    turns.add(new Turn(parts));
                }
            }
        } while (turns.size() > before);
        if (IntStream.range(0, next.length)
                .anyMatch(s -> next[s] < programs.get(s).size())) {
            throw new IllegalStateException("the stages of " + job + " wait for each other");
        }
        return turns;
    }

    private static List<Part> ready(List<List<Task>> programs, int[] next, int stage) {
        if (next[stage] == programs.get(stage).size()) {
            return List.of();
        }
        List<Integer> stages = stages(programs.get(stage).get(next[stage]).item(), stage, next.length);
        List<Part> parts = new ArrayList<>();
        for (int other : stages) {
            Task task = programs.get(other).get(next[other]);
            Item item = task.item();
            if (!stages(item, other, next.length).equals(stages)
                    || (!parts.isEmpty()
                            && item.getClass() != parts.get(0).item().getClass())) {
                return List.of();
            }
            parts.add(new Part(other, next[other], task));
        }
        return parts;
    }

    private static List<Integer> stages(Item item, int stage, int count) {
        if (item instanceof Item.Exchange exchange) {
            return List.of(Math.min(stage, exchange.peerStage()), Math.max(stage, exchange.peerStage()));
        }
        if (item instanceof Item.Collective collective && collective.group() == Group.PIPELINE) {
            return IntStream.range(0, count).boxed().toList();
        }
        return List.of(stage);
    }
}
