package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.explain.HardwareEvidence;
import dev.laggard.judge.internal.explain.Suspects;
import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.Verdict;
import dev.laggard.judge.internal.model.Communicator;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.LostTime;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.Roster;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WindowHistory;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Judges which nodes slow a job: slices its time, compares ranks and links, and keeps the incident up to date. */
public final class StragglerJudge {
    private static final int MAX_STATEMENTS = 8;

    private final Roster roster;
    private final Tick tick;
    private final FindingBuffer findings;

    public StragglerJudge(Roster roster, Tick tick, FindingBuffer findings) {
        this.roster = roster;
        this.tick = tick;
        this.findings = findings;
    }

    /** Returns the job time newly lost. */
    public long judge(TrainingJob job) {
        compareRanks(job);
        LinkComparison.compare(job, tick);
        // With nothing new, a suspect may still have to be dropped for want of fresh evidence.
        if (job.stragglers().comparedAt != tick.now()
                && job.stragglers().links.comparedAt != tick.now()
                && !tick.isEvery(Coverage.STALE / 3)) {
            return 0;
        }
        SlowRankRule ranks = SlowRankRule.evaluate(job, tick);
        SlowLinkRule slowLinks = SlowLinkRule.evaluate(job, tick);
        List<TrainingProcess> unplaced = new ArrayList<>(ranks.unplaced);
        List<Attribution> blames = new ArrayList<>();
        for (List<Attribution> ofOneCause : List.of(ranks.blamed, slowLinks.blamed)) {
            List<TrainingProcess> processes =
                    ofOneCause.stream().map(Attribution::process).toList();
            if (job.nodeCount() > 1 && 2 * TrainingJob.countNodes(processes) > job.nodeCount()) {
                // A fault that most nodes have is not a node's fault.
                unplaced.addAll(processes);
            } else {
                blames.addAll(ofOneCause);
            }
        }
        job.lifecycle(findings)
                .update(Kind.UNPLACED_SLOWDOWN, ImbalanceRules.unplaced(unplaced, slowLinks.unplaced, tick));
        return report(job, blames);
    }

    private void compareRanks(TrainingJob job) {
        Thresholds settings = tick.thresholds();
        // A little under a step, so that a step of the usual length is enough.
        long leastWall = Math.max(settings.minSlice, job.stepMicros() * 85 / 100);
        for (Communicator communicator : job.communicators()) {
            if (!communicator.takeNewMarks()) {
                continue;
            }
            WindowHistory slicer = communicator.slicer == null ? new WindowHistory() : communicator.slicer;
            communicator.slicer = slicer;
            for (Window slice = WindowCutter.next(communicator, leastWall, tick.now());
                    slice != null;
                    slice = WindowCutter.next(communicator, leastWall, tick.now())) {
                slicer.covered += slice.wall();
                if (slicer.covered >= settings.warmUp) {
                    slicer.pace.add(slice.lap(tick.now()));
                    job.stragglers().comparedAt = new PeerComparison(job, slicer, slice, tick).run()
                            ? tick.now()
                            : job.stragglers().comparedAt;
                }
            }
        }
    }

    private long report(TrainingJob job, List<Attribution> blames) {
        if (blames.isEmpty()) {
            long lost = 0;
            if (job.stragglers().toll != null) {
                lost = job.stragglers().toll.charge(job, 0, tick.now());
                job.lifecycle(findings)
                        .charge(Kind.STRAGGLERS, job.stragglers().toll.finalCost(job));
            }
            end(job, "No suspected stragglers: the slow nodes no longer stand out, or are no longer measured.");
            return lost;
        }
        blames.sort(Comparator.comparingDouble(blame -> -blame.lostShare()));
        Verdict verdict = HardwareEvidence.addTo(verdict(blames), roster, tick.now());
        job.stragglers().toll = job.stragglers().toll == null
                ? LostTime.from(job, verdict.since(), tick.thresholds().warmUp)
                : job.stragglers().toll;
        long lost = job.stragglers().toll.charge(job, blames.get(0).lostShare(), tick.now());
        job.lifecycle(findings).raise(verdict, job.stragglers().toll.cost(job));
        return lost;
    }

    public void end(TrainingJob job, String why) {
        job.lifecycle(findings).clear(Kind.STRAGGLERS, why);
        job.stragglers().toll = null;
    }

    /** @param blames worst first */
    private static Verdict verdict(List<Attribution> blames) {
        Map<Node, List<Attribution>> byNode = new LinkedHashMap<>();
        blames.forEach(blame -> byNode.computeIfAbsent(blame.process().node(), node -> new ArrayList<>())
                .add(blame));
        List<Suspect> nodes =
                byNode.values().stream().map(StragglerJudge::suspect).toList();
        List<String> statements = new ArrayList<>();
        byNode.values().stream()
                .limit(MAX_STATEMENTS)
                .flatMap(StragglerJudge::statements)
                .forEach(statements::add);
        Suspects.sharedPlace(nodes).ifPresent(statements::add);
        List<Evidence.SlowLink> links = blames.stream()
                .flatMap(blame -> blame.links().stream())
                .limit(2 * MAX_STATEMENTS)
                .toList();
        return new Verdict(
                        Kind.STRAGGLERS,
                        blames.stream().mapToLong(Attribution::since).min().orElseThrow(),
                        "Suspected stragglers detected.",
                        List.of(),
                        Action.INVESTIGATE,
                        nodes.get(0).confidence(),
                        new Evidence(statements, List.of(), links),
                        nextSteps(blames))
                .naming(nodes);
    }

    /** The worst rank for each cause speaks for its node. */
    private static Stream<String> statements(List<Attribution> ofOneNode) {
        Map<Suspect.Cause, String> byCause = new LinkedHashMap<>();
        ofOneNode.forEach(blame -> byCause.putIfAbsent(blame.slowness().cause(), blame.statement()));
        return byCause.values().stream();
    }

    private static Suspect suspect(List<Attribution> ofOneNode) {
        Attribution worst = ofOneNode.get(0);
        Action action = ofOneNode.stream()
                .map(Attribution::action)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        List<TrainingProcess> processes =
                ofOneNode.stream().map(Attribution::process).distinct().toList();
        return Suspects.of(worst.process().node(), processes, worst.slowness(), action, worst.confidence());
    }

    private static List<String> nextSteps(List<Attribution> blames) {
        Map<Suspect.Cause, String> steps = new LinkedHashMap<>();
        for (Attribution blame : blames) {
            String node = blame.process().node().name();
            steps.putIfAbsent(
                    blame.slowness().cause(),
                    blame.slowness().cause() == Suspect.Cause.COMPUTE
                            ? "On " + node
                                    + ", check the GPU's clocks and temperature (nvidia-smi -q -d PERFORMANCE,TEMPERATURE), then the CPU load and the data loader."
                            : "On " + node
                                    + ", check the NIC's link speed and error counters, its cable and its switch port.");
        }
        List<String> all = new ArrayList<>(steps.values());
        all.add("If the hardware is at fault, drain the node and restart the job without it at the next checkpoint.");
        return all;
    }
}
