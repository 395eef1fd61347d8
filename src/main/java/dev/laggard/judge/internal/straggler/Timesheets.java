package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.Timesheet;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.track.internal.CallSite;
import dev.laggard.track.internal.WorkSample;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Enters a window in the {@link Timesheet} of each process. */
final class Timesheets {
    /** Four bursts of a fault that comes once a minute, with steps of 2 s, and some healthy time before them. */
    private static final int MAX_ROWS = 128;
    /** A large job keeps fewer for each process, down to what a steady fault needs. */
    private static final int ROWS_OF_A_JOB = 65_536;

    private static final int MIN_ROWS = 20;

    private record Sums(long span, long gap) {
        Sums plus(Sums other) {
            return new Sums(span + other.span, gap + other.gap);
        }
    }

    private Timesheets() {}

    /** @param sums of the window's samples, by role */
    static void enter(TrainingJob job, Window window, Map<Integer, WorkSample> sums) {
        Map<Node, Sums> byNode = new HashMap<>();
        for (Window.Sample sample : window.samples()) {
            byNode.merge(
                    sample.process().node(),
                    new Sums(sample.sums().span(), sample.sums().gap()),
                    Sums::plus);
        }
        Sums all = byNode.values().stream().reduce(new Sums(0, 0), Sums::plus);
        int capacity = Math.max(MIN_ROWS, Math.min(MAX_ROWS, ROWS_OF_A_JOB / job.size()));
        Map<Integer, Map<Integer, CallSite>> sitesByRole = new HashMap<>();
        sums.forEach((role, sum) -> sitesByRole.put(role, sum.byPair()));
        for (Window.Sample sample : window.samples()) {
            Sums node = Objects.requireNonNull(byNode.get(sample.process().node()));
            // Where no other node ended a call in the window, they were waiting.
            double others = (double) (all.gap() - node.gap()) / Math.max(1, all.span() - node.span());
            double span = (double) sample.sums().span();
            double gap = (double) sample.sums().gap();
            double uneven = sample.sums().counts().dataShare() * span;
            double late = span
                    * lateness(
                            sample.sums(),
                            Objects.requireNonNull(sitesByRole.get(Window.role(sample.process(), sample.state()))));
            sample.state()
                    .timesheet()
                    .add(new Timesheet.Row(window.end(), span, gap, gap - others * span, uneven, late), capacity);
        }
    }

    /** How much later than its peers it enqueued a collective, on average. */
    private static double lateness(WorkSample sample, Map<Integer, CallSite> group) {
        int calls = sample.sites().stream().mapToInt(CallSite::collectives).sum();
        return calls == 0 ? 0 : Readings.ofEnqueues(sample, group).lostShare() * (double) sample.span() / calls;
    }
}
