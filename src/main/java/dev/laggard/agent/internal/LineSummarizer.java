package dev.laggard.agent.internal;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.decode.LineDecoder;
import dev.laggard.decode.Origin;
import dev.laggard.decode.Outcome;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Source;
import dev.laggard.telemetry.internal.SummaryLine;
import dev.laggard.track.NodeTracker;
import dev.laggard.track.internal.Summarizer;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Turns the lines of one process's latency file into the lines to send: a summary in place of CoMMA's records, and every
 * other line as it is. So the detector still reads, or rejects and reports, all that the agent does not understand.
 */
public final class LineSummarizer {
    /** What all the summarizers of one thread share. */
    public static final class Buffers {
        private final LineDecoder decoder = LineDecoder.ofOperations();
        private final Origin origin = new Origin(Source.of("", "", Source.NO_PID));
        private final Operations operations = new Operations();
        private final List<Signal> signals = new ArrayList<>();
    }

    private final Summarizer summarizer;
    private final boolean bySecond;
    private final Buffers buffers;

    // Of the records gathered so far.
    private long writtenAt;
    private long ignored;

    /** @param bySecond whether each second in which records were written gets a summary, rather than each call */
    public LineSummarizer(long run, boolean bySecond, Buffers buffers) {
        this.summarizer = NodeTracker.summarizer(run);
        this.bySecond = bySecond;
        this.buffers = buffers;
    }

    /** Says that records are missing before the next lines. */
    public void skip() {
        summarizer.skip();
    }

    /** Takes whole lines, and returns whole lines. */
    @SuppressWarnings("ReferenceEquality")
    public byte[] summarize(byte[] bytes, int from, int to) {
        LineDecoder decoder = buffers.decoder;
        Origin origin = buffers.origin;
        ByteArrayOutputStream out = new ByteArrayOutputStream(2_048);
        writtenAt = 0;
        ignored = 0;
        for (int start = from; start < to; ) {
            int end = decoder.decodeIfUsual(bytes, start, to, origin);
            Outcome outcome = Outcome.USED;
            if (end < 0) {
                end = LineDecoder.endOfLine(bytes, start, to);
                outcome = decoder.decode(bytes, start, end, origin);
            }
            // A record that says whose it is may be another process's.
            if (outcome == Outcome.USED && decoder.source() == origin.source()) {
                gather(out);
            } else if (outcome == Outcome.IGNORED) {
                ignored++;
            } else {
                out.write(bytes, start, Math.min(end + 1, to) - start);
            }
            start = end + 1;
        }
        if (buffers.operations.size() == 0) {
            return Arrays.copyOfRange(bytes, from, to);
        }
        flush(out);
        return out.toByteArray();
    }

    private void gather(ByteArrayOutputStream out) {
        long written = buffers.decoder.writtenAt();
        if (bySecond && buffers.operations.size() > 0 && (written - 1) / SECOND > (writtenAt - 1) / SECOND) {
            flush(out);
        }
        writtenAt = Math.max(writtenAt, written);
        buffers.decoder.appendTo(buffers.operations, buffers.signals);
    }

    private void flush(ByteArrayOutputStream out) {
        String line = SummaryLine.of(summarizer.summarize(writtenAt, buffers.operations, buffers.signals, ignored));
        out.writeBytes(line.getBytes(StandardCharsets.US_ASCII));
        buffers.operations.clear();
        buffers.signals.clear();
        ignored = 0;
    }
}
