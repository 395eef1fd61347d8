package dev.laggard.capture;

import dev.laggard.decode.LineDecoder;
import dev.laggard.decode.Origin;
import dev.laggard.decode.Outcome;
import dev.laggard.settings.Durations;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Source;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one file into a batch for each second of arrival. It decodes a chunk ahead, since columns take less room than
 * text.
 *
 * <p>A line arrives at the latest time written in the file so far, less the clock's offset. One wrong time would
 * therefore drag all later lines into the future. So a line that leaps ahead by more than the file's stride, which is
 * 1.5 times its last advance, is held until three more are read. If most of those are well before it, it is an outlier
 * and arrives with its neighbours. Otherwise the file really has a gap.
 */
final class FileBatcher implements LineScanner.Visitor {
    /** The agent's pulse interval: a shorter advance is ordinary in any file. */
    private static final long MIN_LEAP_MICROS = 5 * Durations.SECOND;
    /** 1.5 times a heartbeat interval of a minute. A longer advance is always checked. */
    private static final long MAX_STRIDE_MICROS = 90 * Durations.SECOND;
    /** A smaller outlier is not reported: a reclaimed record alone may be 10 s out of order. */
    private static final long MIN_NOTED_MICROS = 30 * Durations.SECOND;
    /** The fewest that give a majority although one of them is an outlier too. */
    private static final int LOOK_AHEAD_LINES = 3;

    private static final int MAX_TITLE_LINES = 20;

    private final TextFile file;
    private final ReadLog log;
    private final LineDecoder decoder;
    private final LineScanner lines;
    private final int chunk;
    private final Origin origin;
    private final Source place;
    private final boolean part;
    private final long offset;
    private final BatchBuilder builder;
    private final Deque<Batch> ready = new ArrayDeque<>(2);
    private final List<Held> held = new ArrayList<>();
    private Source source;
    private long now;
    private long endOfSecond;
    private long stride = MIN_LEAP_MICROS;
    private boolean begun;
    private boolean finished;

    private record Held(Source source, long arrival, long line, Operations operations, List<Signal> signals) {}

    FileBatcher(Clocks.Aligned aligned, int chunk, ReadBuffers buffers) {
        this.file = aligned.file().found();
        this.log = aligned.file().log();
        this.decoder = buffers.decoder();
        this.lines = new LineScanner(file, buffers);
        this.chunk = chunk;
        // In a file with no record at all, nothing is a title.
        this.begun = aligned.file().sample().used() == 0;
        this.place = aligned.file().source();
        this.part = aligned.file().part();
        this.origin = new Origin(place);
        this.source = place;
        this.offset = aligned.offset();
        this.builder = new BatchBuilder(aligned.relative() ? -offset : 0);
        moveTo(aligned.start());
    }

    /** The whole second that a moment is rounded up to. */
    static long second(long micros) {
        return Math.floorDiv(micros + Durations.SECOND - 1, Durations.SECOND);
    }

    Source place() {
        return place;
    }

    /** The next batch, left in place, or null after the last. */
    @Nullable
    Batch peek() {
        // Two, so that it is known whether the next is the last.
        while (ready.size() < 2 && !finished) {
            if (lines.hasMore()) {
                lines.read(chunk, this);
            } else {
                finished = true;
                release();
                cut();
            }
        }
        return ready.peek();
    }

    Batch remove() {
        return ready.remove();
    }

    /** Whether the batch that {@link #peek} gave is the last. */
    boolean isAtLastBatch() {
        return ready.size() == 1;
    }

    int batchesAhead() {
        return ready.size();
    }

    long bytesRead() {
        return lines.offset();
    }

    void note(String what) {
        log.note(what, file.shown());
    }

    @Override
    public int quickLine(byte[] bytes, int from, int limit) {
        int to = decoder.decodeIfUsual(bytes, from, limit, origin);
        if (to >= 0) {
            take(Outcome.USED, bytes, from, to);
        }
        return to;
    }

    @Override
    public void line(byte[] bytes, int from, int to) {
        take(decoder.decode(bytes, from, to, origin), bytes, from, to);
    }

    private void take(Outcome outcome, byte[] bytes, int from, int to) {
        if (outcome == Outcome.BLANK) {
            return;
        }
        log.countLine();
        if (outcome == Outcome.USED) {
            begun = true;
            use();
        } else if (outcome == Outcome.IGNORED || isOrdinaryDebris(bytes, from, to)) {
            builder.countIgnored();
        } else {
            Capture.Rejection rejection = new Capture.Rejection(file.shown(), lines.number(), decoder.cause());
            log.reject(rejection);
            builder.countRejected(rejection);
        }
    }

    /** A title above the data, or a last line that its writer never finished. */
    private boolean isOrdinaryDebris(byte[] bytes, int from, int to) {
        int opened = 0;
        int closed = 0;
        for (int i = from; i < to; i++) {
            opened += bytes[i] == '{' ? 1 : 0;
            closed += bytes[i] == '}' ? 1 : 0;
        }
        if (lines.isUnterminated() && opened > closed) {
            log.countHalfWritten();
            return true;
        }
        if (!begun && opened + closed == 0 && lines.number() <= MAX_TITLE_LINES) {
            note("Text above the first record was ignored in");
            return true;
        }
        return false;
    }

    private void use() {
        long written = decoder.writtenAt();
        if (written == LineDecoder.NO_TIME) {
            builder.countUsed();
            return;
        }
        Source whose = part ? place : decoder.source();
        long arrival = written - offset;
        if (held.isEmpty() && arrival - now <= stride) {
            admit(whose, arrival);
            decoder.appendTo(builder.operations(), builder.signals());
        } else {
            Held line = new Held(whose, arrival, lines.number(), new Operations(), new ArrayList<>(1));
            decoder.appendTo(line.operations(), line.signals());
            held.add(line);
            release();
        }
    }

    /** Admits the held lines, up to a leap that cannot be judged yet. */
    private void release() {
        while (!held.isEmpty()) {
            boolean leaps = held.get(0).arrival() - now > stride;
            if (leaps && held.size() <= LOOK_AHEAD_LINES && !finished) {
                return;
            }
            Held line = held.remove(0);
            boolean wild = leaps && isLeftBehindBy(line);
            if (wild && line.arrival() - now > MIN_NOTED_MICROS) {
                log.note("A time far ahead of the lines around it was not followed", file.shown() + ":" + line.line());
            }
            admit(line.source(), wild ? now : line.arrival());
            builder.operations()
                    .addRange(line.operations(), 0, line.operations().size());
            builder.signals().addAll(line.signals());
        }
    }

    private boolean isLeftBehindBy(Held leap) {
        int behind = 0;
        for (Held later : held) {
            behind += later.arrival() < leap.arrival() - MIN_LEAP_MICROS ? 1 : 0;
        }
        return 2 * behind > held.size();
    }

    /** Makes the draft the right one for a line, and counts the line. */
    @SuppressWarnings("ReferenceEquality")
    private void admit(Source whose, long arrival) {
        if (arrival > endOfSecond) {
            cutIfRecords();
            stride = Math.max(MIN_LEAP_MICROS, Math.min(MAX_STRIDE_MICROS, (arrival - now) * 3 / 2));
            moveTo(arrival);
        } else if (builder.isFull() || (whose != source && !whose.equals(source))) {
            cutIfRecords();
        }
        source = whose;
        now = Math.max(now, arrival);
        builder.countUsed();
    }

    private void moveTo(long arrival) {
        now = arrival;
        endOfSecond = second(arrival) * Durations.SECOND;
    }

    private void cutIfRecords() {
        if (builder.hasRecords()) {
            cut();
        }
    }

    private void cut() {
        if (builder.hasLines()) {
            ready.add(builder.take(source, now));
        }
    }
}
