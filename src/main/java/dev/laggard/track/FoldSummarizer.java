package dev.laggard.track;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Summary;
import dev.laggard.telemetry.Tally;
import dev.laggard.track.internal.Summarizer;
import dev.laggard.track.internal.Timings;
import java.util.ArrayList;
import java.util.List;

/** Runs the tracker's own fold, which is why it is here and its interface is in {@code internal}. */
final class FoldSummarizer implements Summarizer {
    /** A communicator's totals are in this many summaries, so that a lost one does not lose its last calls. */
    private static final int TIMES_LISTED = 3;

    private final OperationFold fold = new OperationFold();
    private final LinkWindows links = new LinkWindows();
    private final long run;
    private long seq;
    private long untilTs;
    private boolean missesRecords;

    FoldSummarizer(long run) {
        this.run = run;
    }

    @Override
    public void skip() {
        fold.skip();
        missesRecords = true;
    }

    @Override
    public Summary summarize(long ts, Operations operations, List<Signal> signals, long ignored) {
        // The fold needs a time only to tell what is idle, and a count of summaries cannot jump as a clock can.
        long now = ++seq * SECOND;
        Counts counts = new Counts();
        counts.add(new Tally(operations.size(), ignored, 0, 0));
        List<Link> windows = windowsOf(signals, now, counts);
        fold.add(operations, now, counts);
        Timings timings = fold.takeTimings();
        Folded folded = new Folded(
                ts,
                counts.tally(),
                run,
                seq,
                fold.takeOverallActivity(),
                wholeFromTs(timings),
                timings,
                fold.totalsUsedAfter(now - TIMES_LISTED * SECOND),
                windows);
        fold.forgetCommunicatorsIdleSince(now - NodeTracker.MEMORY);
        links.forgetLinksIdleSince(now - NodeTracker.MEMORY);
        return SummaryCells.write(folded);
    }

    private List<Link> windowsOf(List<Signal> signals, long now, Counts counts) {
        List<Link> windows = new ArrayList<>(0);
        for (Signal signal : signals) {
            Link window = signal instanceof Link link ? links.add(link, now, false, counts) : null;
            if (window != null) {
                windows.add(window);
            }
        }
        return windows;
    }

    /** After missing records, the second in which the next ones begin is not whole either. */
    private long wholeFromTs(Timings timings) {
        long fromTs = untilTs;
        if (timings.completeUpToTs() != 0) {
            untilTs = timings.completeUpToTs();
            if (missesRecords) {
                fromTs = SECOND
                        + (timings.samples().isEmpty()
                                ? untilTs
                                : timings.samples().get(0).startTs());
            }
            missesRecords = false;
        }
        return fromTs;
    }
}
