package dev.laggard.simulate;

import java.util.List;

/**
 * What one harmful fault really was.
 *
 * @param onset epoch microseconds
 * @param instances the nodes at fault; none for a fault of the whole job
 * @param alsoFair nodes that no telemetry could tell from those: the far end of a slow link
 */
public record Truth(Fault fault, long onset, List<String> instances, List<String> alsoFair) {

    static Truth of(Fault fault, Plan plan) {
        Job job = plan.job();
        Attempt attempt = plan.attemptAt(fault.at());
        Fault.Target target = fault.type().slowsJob() ? Fault.Target.JOB : fault.type().target;
        List<String> instances = switch (target) {
            case RANK -> instance(plan, attempt, job.node(fault.target()));
            case NODE -> instance(plan, attempt, fault.target());
            case JOB -> List.of();
        };
        List<String> alsoFair = fault.type() == Fault.Type.SLOW_LINK
                ? instance(plan, attempt, job.node(Network.linkPeer(job, fault.target())))
                : List.of();
        return new Truth(fault, plan.micros(fault.at()), instances, alsoFair);
    }

    private static List<String> instance(Plan plan, Attempt attempt, int node) {
        return List.of(Machine.of(attempt.machines().get(node), plan).instance());
    }
}
