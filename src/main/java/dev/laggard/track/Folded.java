package dev.laggard.track;

import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Tally;
import dev.laggard.track.internal.Timings;
import java.util.List;

/**
 * What a summary says. {@link SummaryCells} turns it into the line's numbers and back.
 *
 * @param tally what became of its records on the node
 * @param run tells this fold of the process's records from one that an agent ran before a restart
 * @param seq counts the summaries of the run
 * @param activity without its communicators
 * @param fromTs where its samples go on from: the seconds since then are whole. 0 at the process's start
 * @param communicators those that it or the few before it had records in
 * @param links windows of the send steps in its records
 */
record Folded(
        long ts,
        Tally tally,
        long run,
        long seq,
        ProcessDigest.Activity activity,
        long fromTs,
        Timings timings,
        List<Totals> communicators,
        List<Link> links) {

    /** The running totals of one communicator. */
    record Totals(long records, CommunicatorActivity activity, Usage usage) {}

    Heartbeat counters() {
        List<Heartbeat.Active> active = communicators.stream()
                .map(totals -> Heartbeat.Active.of(
                        totals.usage().comm(),
                        totals.usage().rank(),
                        totals.activity().recorded()))
                .toList();
        return new Heartbeat(activity.latest(), active, List.of(), false);
    }
}
