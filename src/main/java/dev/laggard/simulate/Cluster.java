package dev.laggard.simulate;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/** Plays a plan, and gives what its agents send in order of arrival. It holds a few seconds of calls at a time. */
final class Cluster implements Iterator<Delivery> {
    private final double seconds;
    private final List<Agent> agents = new ArrayList<>();
    private final List<Worker> workers = new ArrayList<>();
    private final Deque<Delivery> sent = new ArrayDeque<>();
    private long second;
    private int nextAgent;

    Cluster(Plan plan) {
        seconds = plan.seconds();
        plan.attempts().forEach(attempt -> start(plan, attempt));
        agents.sort(Comparator.comparingDouble(agent -> agent.machine.phase()));
    }

    private void start(Plan plan, Attempt attempt) {
        Job job = attempt.job();
        List<Worker> own = new ArrayList<>();
        Training training = new Training(attempt, (rank, call) -> own.get(rank).add(call));
        for (int node = 0; node < job.nodes(); node++) {
            Machine machine = Machine.of(attempt.machines().get(node), plan);
            List<Worker> local = new ArrayList<>();
            for (int gpu = 0; gpu < job.gpusPerNode(); gpu++) {
                local.add(new Worker(plan, attempt, training, machine, node * job.gpusPerNode() + gpu));
            }
            own.addAll(local);
            agents.add(new Agent(plan, attempt, node, machine, training, local));
        }
        workers.addAll(own);
    }

    List<Worker> workers() {
        return workers;
    }

    @Override
    public boolean hasNext() {
        while (sent.isEmpty() && second + 1 <= seconds) {
            agents.get(nextAgent++).poll(second, sent::add);
            if (nextAgent == agents.size()) {
                nextAgent = 0;
                second++;
            }
        }
        return !sent.isEmpty();
    }

    @Override
    public Delivery next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return sent.removeFirst();
    }
}
