package dev.laggard.simulate;

import java.util.Arrays;

/**
 * How far each rank's CPU and streams have got, in seconds. A task is played for all ranks of a stage in three moves:
 * {@link #enqueue} gives {@code reached}, the item's own arithmetic gives {@code end}, and {@link #finish} keeps it.
 */
final class Timeline {
    /** From a kernel's launch, or the end of the one before, to its start. */
    static final double LAUNCH_SECONDS = 15e-6;

    final double[] cpu;
    final double[] reached;
    final double[] end;
    private final double[][] streams;
    private final double[] main;
    /** By task and rank. Until a task is played again it holds the times of the step before. */
    private final double[][] ends;

    Timeline(int ranks, int tasks) {
        cpu = new double[ranks];
        reached = new double[ranks];
        end = new double[ranks];
        streams = new double[Task.Stream.COUNT][ranks];
        main = streams[Task.Stream.MAIN.index()];
        ends = new double[tasks][ranks];
    }

    /** When the rank's CPU is free to enqueue the task. */
    double ready(int rank, Task task) {
        return task.cpuAfter() < 0 ? cpu[rank] : later(cpu[rank], ends[task.cpuAfter()][rank]);
    }

    void enqueue(int rank, Task task, double time) {
        cpu[rank] = time;
        double free = later(main[rank], streams[task.stream().index()][rank]);
        for (int other : task.after()) {
            free = later(free, ends[other][rank]);
        }
        end[rank] = free;
        reached[rank] = later(time, free) + LAUNCH_SECONDS;
    }

    void finish(Task task, int index, int first, int count) {
        System.arraycopy(end, first, streams[task.stream().index()], first, count);
        if (index >= 0) {
            System.arraycopy(end, first, ends[index], first, count);
        }
    }

    /** When the rank has done all that it has enqueued. */
    double idle(int rank) {
        double time = cpu[rank];
        for (double[] stream : streams) {
            time = later(time, stream[rank]);
        }
        return time;
    }

    /** Every CPU waits for its GPU. */
    void synchronize() {
        Arrays.setAll(cpu, this::idle);
    }

    /** Times are never NaN, so this can be cheaper than {@code Math.max}. */
    static double later(double one, double other) {
        return one > other ? one : other;
    }
}
