package dev.laggard.capture;

import dev.laggard.decode.LineDecoder;
import dev.laggard.decode.Origin;
import dev.laggard.decode.Outcome;
import dev.laggard.settings.Durations;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Pulse;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Source;
import dev.laggard.telemetry.Summary;
import dev.laggard.track.NodeTracker;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** What the first lines of a file tell: whether it is telemetry, whose it is, and how its clock stands. */
final class Sample {
    /** Stands for a workload or an instance that the lines do not name. No line can hold it. */
    static final String UNDECLARED = "\0";

    /** How far into a file telemetry is looked for. */
    static final int MAX_SEARCH_BYTES = 1 << 20;

    /** The start of a file is judged by this many times, whose median ignores two outliers. */
    private static final int FIRST_TIMES = 5;
    /** No file's first few lines span an hour, so a time this far before their median is wrong. */
    private static final long OUTLIER_MICROS = 3_600 * Durations.SECOND;

    /** Times before 1973 count from the start of a process. */
    private static final long MIN_EPOCH_MICROS = 100_000_000 * Durations.SECOND;

    private final Ranks ranks = new Ranks();
    private final Set<Long> pulsePids = new HashSet<>(0);
    private final long[] firstTimes = new long[FIRST_TIMES];
    private final CRC32 checksum = new CRC32();
    private ClockSyncPoints syncPoints = ClockSyncPoints.NONE;
    private @Nullable Source declared;
    private boolean mixed;
    private boolean hasOperations;
    private int used;
    private int timed;
    private int rejected;
    private String firstRejection = "";
    private long start;
    private long lastTime;
    private int risesLessFalls;
    private long firstLinkStart = Long.MAX_VALUE;

    private Sample() {}

    /** Reads about {@code bytes}, and on if that shows too little. */
    static Sample of(TextFile file, long pid, int bytes, ReadBuffers buffers) {
        Sample sample = new Sample();
        LineScanner lines = new LineScanner(file, buffers);
        Origin origin = undeclared(pid);
        LineDecoder decoder = buffers.decoder();
        Operations operations = new Operations();
        List<Signal> signals = new ArrayList<>();
        long[] seen = {0};
        for (int chunk = bytes; lines.hasMore() && sample.timed < FIRST_TIMES && seen[0] < MAX_SEARCH_BYTES; ) {
            lines.read(chunk, (text, from, to) -> {
                seen[0] += to - from + 1;
                sample.checksum.update(text, from, to - from);
                if (sample.count(decoder.decode(text, from, to, origin), decoder, lines.number())) {
                    decoder.appendTo(operations, signals);
                }
            });
            chunk = Math.min(2 * chunk, LineScanner.MAX_CHUNK_BYTES);
        }
        sample.learn(operations, signals);
        return sample;
    }

    /** Starts a file whose sources hold only what its lines say. */
    static Origin undeclared(long pid) {
        return new Origin(Source.of(UNDECLARED, UNDECLARED, pid));
    }

    private boolean count(Outcome outcome, LineDecoder decoder, long number) {
        if (outcome == Outcome.REJECTED && rejected++ == 0) {
            firstRejection = "line " + number + ": " + decoder.cause();
        }
        if (outcome != Outcome.USED) {
            return false;
        }
        used++;
        hear(decoder.source());
        long time = decoder.writtenAt();
        if (time != LineDecoder.NO_TIME) {
            if (timed < FIRST_TIMES) {
                firstTimes[timed] = time;
            }
            risesLessFalls += timed++ == 0 ? 0 : Long.signum(time - lastTime);
            lastTime = time;
        }
        return true;
    }

    private void hear(Source source) {
        if (declared == null) {
            declared = source;
        } else if (source.pid() != Source.NO_PID || !source.instance().equals(declared.instance())) {
            mixed |= !ProcessKey.of(source).equals(ProcessKey.of(declared));
            // The tap's own SOURCE line may follow the agent's, and know more.
            declared = mixed ? declared : source;
        }
    }

    private void learn(Operations operations, List<Signal> signals) {
        start = timed == 0 ? 0 : earliestCredible();
        hasOperations = operations.size() > 0 || signals.stream().anyMatch(Summary.class::isInstance);
        signals.replaceAll(signal -> signal instanceof Summary summary ? NodeTracker.countersOf(summary) : signal);
        ranks.add(operations, signals);
        syncPoints = ClockSyncPoints.of(operations, signals);
        for (Signal signal : signals) {
            if (signal instanceof Pulse pulse) {
                pulsePids.addAll(pulse.pids());
            } else if (signal instanceof Link link && link.form() == Link.Form.WINDOW) {
                firstLinkStart = Math.min(firstLinkStart, link.ts() - link.durMicros());
            }
        }
    }

    /** A first line far before the next few is not believed. */
    private long earliestCredible() {
        int count = Math.min(timed, FIRST_TIMES);
        Arrays.sort(firstTimes, 0, count);
        int first = 0;
        while (firstTimes[first] < firstTimes[(count - 1) / 2] - OUTLIER_MICROS) {
            first++;
        }
        return firstTimes[first];
    }

    /** The source of the first lines, with {@link #UNDECLARED} where they name none; null if none could be used. */
    @Nullable
    Source declared() {
        return declared;
    }

    /** Whether the lines are of several processes. */
    boolean isMixed() {
        return mixed;
    }

    boolean isNewestFirst() {
        return timed >= 3 && risesLessFalls < -(timed / 4);
    }

    boolean hasOperations() {
        return hasOperations;
    }

    boolean hasTime() {
        return timed > 0;
    }

    int used() {
        return used;
    }

    /** The line and the cause, or empty. */
    String firstRejection() {
        return firstRejection;
    }

    long checksum() {
        return checksum.getValue();
    }

    Ranks ranks() {
        return ranks;
    }

    Set<Long> pulsePids() {
        return pulsePids;
    }

    ClockSyncPoints syncPoints() {
        return syncPoints;
    }

    /** When the file began, by its own clock. */
    long start() {
        return start;
    }

    /** The earliest sign of the process: a first LINK line covers the time since it started. */
    long firstSign() {
        return firstLinkStart >= start - OUTLIER_MICROS ? Math.min(start, firstLinkStart) : start;
    }

    boolean countsFromProcessStart() {
        return hasTime() && start < MIN_EPOCH_MICROS;
    }
}
