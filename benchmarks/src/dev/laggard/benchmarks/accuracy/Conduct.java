package dev.laggard.benchmarks.accuracy;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Simulation;
import dev.laggard.simulate.Truth;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import dev.laggard.verdict.Topic;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What our findings for a job say beyond the nodes that they blame.
 *
 * @param namedRank whether a faulty rank was itself named
 * @param innocentRanks how many other ranks were named on a node where only single ranks were at fault
 * @param stragglers how many incidents there were of those, and {@code hangs} likewise
 * @param stands whether there was one straggler incident, and it stayed open to the job's end
 * @param falseSlowdowns the JobSlowdown incidents that opened while nothing slowed the whole job
 * @param jobFinding whether anything was said of the job as a whole
 */
record Conduct(
        boolean advisedDrain,
        boolean namedRank,
        int innocentRanks,
        int stragglers,
        int hangs,
        boolean stands,
        int falseSlowdowns,
        boolean jobFinding) {

    /** For so long, and so many steps, after a spell in which everyone was slow, its records may still be arriving. */
    private static final double GRACE_SECONDS = 120;

    private static final int GRACE_STEPS = 3;

    static Conduct of(Trial trial, List<Finding> findings) {
        Simulation simulation = trial.simulation();
        Set<Integer> faulty = new HashSet<>();
        Set<Integer> named = new HashSet<>();
        for (Truth truth : simulation.truth()) {
            if (!truth.instances().isEmpty() && truth.fault().type().targetsRank()) {
                faulty.add(truth.fault().target());
                findings.stream()
                        .filter(Laggard::blames)
                        .flatMap(finding -> finding.nodes().stream())
                        .filter(node -> truth.instances().contains(node.instance()))
                        .flatMap(node -> node.processes().stream())
                        .map(Suspect.Worker::rank)
                        .filter(rank -> rank >= 0)
                        .forEach(named::add);
            }
        }
        boolean namedRank = named.removeAll(faulty);
        List<Finding> stragglers = openings(findings, finding -> finding.kind() == Kind.STRAGGLERS);
        List<Finding> slowdowns =
                openings(findings, finding -> finding.kind().reason().equals("JobSlowdown"));
        return new Conduct(
                findings.stream().anyMatch(finding -> finding.action() == Action.DRAIN),
                namedRank,
                named.size(),
                stragglers.size(),
                openings(findings, finding -> Laggard.reportsFault(finding) && finding.kind() != Kind.STRAGGLERS)
                        .size(),
                stragglers.size() == 1 && !clearsBefore(simulation.endMicros(), id(stragglers.get(0)), findings),
                (int) slowdowns.stream()
                        .filter(finding -> !isInSlowSpell(trial, finding.time()))
                        .count(),
                findings.stream().anyMatch(finding -> finding.kind().topic() == Topic.JOB));
    }

    /** The first finding of each incident. */
    private static List<Finding> openings(List<Finding> findings, Predicate<Finding> which) {
        Set<String> seen = new HashSet<>();
        return findings.stream()
                .filter(which)
                .filter(finding -> seen.add(id(finding)))
                .toList();
    }

    private static String id(Finding finding) {
        return finding.incident() == null ? "" : finding.incident().id();
    }

    private static boolean clearsBefore(long time, String id, List<Finding> findings) {
        return findings.stream()
                .filter(finding ->
                        finding.incident() != null && finding.incident().state() == Finding.State.CLEARED)
                .anyMatch(finding -> finding.time() < time && id(finding).equals(id));
    }

    private static boolean isInSlowSpell(Trial trial, long time) {
        double seconds = (time - trial.simulation().startMicros()) / 1e6;
        double grace = GRACE_SECONDS + GRACE_STEPS * trial.stepSeconds();
        return trial.faults().stream()
                .filter(fault -> fault.type() == Fault.Type.EVERYONE_SLOWS)
                .anyMatch(fault -> fault.at() <= seconds && seconds < fault.until() + grace);
    }
}
