package dev.laggard.simulate;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One set of processes, from their start until the next set takes their nodes.
 *
 * @param number counts restarts from 0
 * @param machines the machine in each of the job's node places
 * @param faults those that bear on it
 * @param idle whether it is the short job of workers that then idle
 */
record Attempt(
        Job job,
        int number,
        long seed,
        double start,
        double end,
        List<Integer> machines,
        List<Fault> faults,
        boolean idle) {

    static final double TEARDOWN_SECONDS = 5;

    /** The job's attempts in order, then the idle workers. */
    static List<Attempt> plan(Job job, List<Fault> faults, long seed) {
        List<Double> starts = new ArrayList<>(List.of(0.0));
        ofType(faults, Fault.Type.RESTART).forEach(restart -> starts.add(restart.at()));
        starts.add(Double.POSITIVE_INFINITY);
        List<Integer> machines =
                new ArrayList<>(IntStream.range(0, job.nodes()).boxed().toList());
        int spare = job.nodes();
        List<Attempt> attempts = new ArrayList<>();
        for (int number = 0; number + 1 < starts.size(); number++) {
            double start = starts.get(number);
            double end = starts.get(number + 1);
            List<Fault> own = new ArrayList<>(faults);
            own.removeIf(fault -> !bearsOn(fault, start, end));
            long ownSeed = new Noise(seed, "attempt", number).bits();
            attempts.add(new Attempt(job, number, ownSeed, start, end, List.copyOf(machines), own, false));
            for (Fault loss : ofType(own, Fault.Type.NODE_LOSS)) {
                machines.set(loss.target(), spare++);
            }
        }
        for (Fault removal : ofType(faults, Fault.Type.IDLE_WORKERS_REMOVED)) {
            attempts.add(idleWorkers(job, removal, spare, new Noise(seed, "idle", spare).bits()));
            spare += (int) removal.amount();
        }
        return attempts;
    }

    /** A machine's trouble outlasts a restart; a process's does not. */
    private static boolean bearsOn(Fault fault, double start, double end) {
        return (fault.type().canEnd && fault.type() != Fault.Type.STALL) || (start <= fault.at() && fault.at() < end);
    }

    private static Attempt idleWorkers(Job main, Fault removal, int firstMachine, long seed) {
        int count = (int) removal.amount();
        Job job = Job.small(count, Math.max(2, main.gpusPerNode()));
        List<Integer> machines =
                IntStream.range(firstMachine, firstMachine + count).boxed().toList();
        List<Fault> faults = List.of(Fault.finish().at(Math.min(25, removal.at() / 2)));
        return new Attempt(job, 0, seed, 0, removal.at(), machines, faults, true);
    }

    private static List<Fault> ofType(List<Fault> faults, Fault.Type type) {
        return faults.stream()
                .filter(fault -> fault.type() == type)
                .sorted(Comparator.comparingDouble(Fault::at))
                .toList();
    }

    List<Fault> faults(Fault.Type type) {
        return ofType(faults, type);
    }

    /** The same attempt, with the same noise and events, and no harm done. */
    Attempt unharmed() {
        List<Fault> events =
                faults.stream().filter(fault -> !fault.type().harms()).toList();
        return new Attempt(job, number, seed, start, Double.POSITIVE_INFINITY, machines, events, idle);
    }
}
