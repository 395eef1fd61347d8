package dev.laggard.simulate;

import dev.laggard.telemetry.OperationName;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Writes down a stage's tasks, in the terms of a training script: run this, start that, wait for it. */
final class Script {
    /** The handle of a call that was left out. Waiting for it does nothing. */
    static final int NOTHING = -1;

    private static final long MEBIBYTE = 1 << 20;

    private final Job job;
    private final List<Task> tasks = new ArrayList<>();
    private final List<Integer> main = new ArrayList<>();
    private final List<Integer> awaited = new ArrayList<>();
    private int cpuAwaits = NOTHING;

    Script(Job job) {
        this.job = job;
    }

    /** Enqueues the item and returns its handle. */
    int add(Item item, Task.Stream stream) {
        int[] after = awaited.stream().mapToInt(Integer::intValue).toArray();
        if (stream == Task.Stream.MAIN) {
            main.add(tasks.size());
            awaited.clear();
        }
        tasks.add(new Task(item, stream, after, cpuAwaits));
        cpuAwaits = NOTHING;
        return tasks.size() - 1;
    }

    /** The main stream waits for the task, and so does all that is enqueued from now on. */
    void await(int handle) {
        if (handle != NOTHING) {
            awaited.add(handle);
        }
    }

    /** The CPU waits for the main stream, as when it reads a tensor. */
    void synchronize() {
        cpuAwaits = main.get(main.size() - 1);
    }

    void compute(double share) {
        compute(share, Item.Compute.EVEN);
    }

    void compute(double share, int routedLayer) {
        add(new Item.Compute(share, routedLayer), Task.Stream.MAIN);
    }

    void blocking(Group group, OperationName name, long bytes) {
        collective(group, name, bytes, Task.Stream.MAIN);
    }

    /** Runs on its communicator's stream if the job overlaps, and else blocks. */
    int start(Group group, OperationName name, long bytes) {
        Task.Stream own = switch (group) {
            case INNER -> Task.Stream.INNER;
            case OUTER -> Task.Stream.OUTER;
            default -> Task.Stream.DATA;
        };
        return collective(group, name, bytes, job.model().overlap() ? own : Task.Stream.MAIN);
    }

    /** Makes a call that was started wait for another, without holding up the main stream. */
    void chain(int first, int then) {
        if (first != NOTHING && then != NOTHING) {
            Task task = tasks.get(then);
            int[] after = IntStream.concat(IntStream.of(task.after()), IntStream.of(first))
                    .toArray();
            tasks.set(then, new Task(task.item(), task.stream(), after, task.cpuAfter()));
        }
    }

    private int collective(Group group, OperationName name, long bytes, Task.Stream stream) {
        int size = group.size(job);
        if (size == 1 || job.model().allToAllOnly()) {
            return NOTHING;
        }
        boolean sharded = name == OperationName.ALL_GATHER || name == OperationName.REDUCE_SCATTER;
        long stated = sharded && job.model().overlap() ? Math.max(1, bytes / size) : bytes;
        return add(new Item.Collective(group, name, stated, bytes), stream);
    }

    /** Sizes suit a step of 2 s. Shorter steps belong to smaller models, so transfers keep their share. */
    long mebibytes(double count) {
        double scaled = count * Math.min(2, job.stepSeconds() / 2) * job.model().traffic();
        return Math.max(1, Math.round(scaled)) * MEBIBYTE;
    }

    /** The tasks, each with the one that the CPU must wait for so as to be no further ahead than it may. */
    List<Task> tasks() {
        int back = Math.min(job.habits().runAhead() + 1, main.size());
        List<Task> all = new ArrayList<>(tasks.size());
        int before = 0;
        for (Task task : tasks) {
            boolean held = before >= back || !job.habits().stepSync();
            int limit = held ? main.get(Math.floorMod(before - back, main.size())) : NOTHING;
            int cpuAfter = task.cpuAfter() == NOTHING ? limit : task.cpuAfter();
            all.add(new Task(task.item(), task.stream(), task.after(), cpuAfter));
            before += task.stream() == Task.Stream.MAIN ? 1 : 0;
        }
        return all;
    }
}
