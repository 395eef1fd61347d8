package dev.laggard.capture;

import dev.laggard.decode.LineDecoder;
import dev.laggard.decode.Origin;
import dev.laggard.decode.Outcome;
import dev.laggard.settings.Durations;
import dev.laggard.settings.UserException;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Splits a file of several processes' lines into runs, each of one process and in order of time.
 *
 * <p>Lines that name no process can be told apart only where whole files were joined end to end: there time goes back,
 * or a communicator shows another rank. Anything less clear is refused, since a guess could blame the wrong node.
 */
final class Splitter {
    /** CoMMA writes a record about 2 s after its end, so a smaller step back in time is ordinary. */
    private static final long MIN_FALL_MICROS = 5 * Durations.SECOND;

    /** Sorted by {@code ts}, one process's lines fall by up to the 10 s that a reclaimed record is held. */
    private static final long MAX_FALL_OF_ONE_PROCESS_MICROS = 15 * Durations.SECOND;

    /** Rotated files joined out of order give a few runs. More means that the lines were shuffled. */
    private static final int MAX_RUNS_OF_ONE_PROCESS = 64;
    /** A process that names itself nowhere has a latency file, a tap file and perhaps an old one. More is mixing. */
    private static final int MAX_RUNS_OF_ANONYMOUS_PROCESS = 3;
    /** Pairs of lines from which a file's direction is judged. */
    private static final int DIRECTION_SAMPLE = 200;

    private static final int MAX_RUNS = 500_000;
    private static final int PENDING_BYTES = 32 << 20;

    private final TextFile file;
    private final ReadBuffers buffers;
    private final LineScanner lines;
    private final Origin origin = Sample.undeclared(Source.NO_PID);
    private final List<Run> runs = new ArrayList<>();
    private final Map<ProcessKey, Run> latest = new HashMap<>();
    private final Operations operations = new Operations();
    private final List<Signal> signals = new ArrayList<>();
    private @Nullable Run current;
    private long pendingBytes;
    private boolean hasTicks;

    record Part(TextFile found, Source declared) {}

    private final class Run {
        final Rewrite out = new Rewrite(file, buffers.scratch());
        Ranks ranks = new Ranks();
        Source declared;
        int earlierRuns;
        long time = LineDecoder.NO_TIME;

        Run(Source declared) {
            this.declared = declared;
        }
    }

    private Splitter(TextFile file, ReadBuffers buffers) {
        this.file = file;
        this.buffers = buffers;
        this.lines = new LineScanner(file, buffers);
    }

    /** Returns no parts if the file is one process's already. */
    static List<Part> split(TextFile file, ReadBuffers buffers, ReadLog log) {
        Splitter splitter = new Splitter(file, buffers);
        while (splitter.lines.hasMore()) {
            splitter.lines.read(LineScanner.MAX_CHUNK_BYTES, splitter::route);
        }
        if (splitter.runs.size() <= 1) {
            splitter.runs.forEach(run -> run.out.finish().content().toFile().delete());
            return List.of();
        }
        if (splitter.hasTicks) {
            throw new UserException(
                    file.shown() + " is a dump of a telemetry topic. It lacks the times of arrival and the"
                            + " outages, so silence in it would be taken for hangs.\n  Read the topic itself: laggard analyze"
                            + " --job JOB.yaml --since WHEN --until WHEN");
        }
        splitter.nameAnonymousRuns(log);
        return splitter.runs.stream()
                .map(run -> new Part(run.out.finish(), run.declared))
                .toList();
    }

    /** Whether, in the first lines, each process's times mostly fall. */
    static boolean isNewestFirst(TextFile file, ReadBuffers buffers) {
        Map<ProcessKey, Long> times = new HashMap<>();
        Origin origin = Sample.undeclared(Source.NO_PID);
        LineDecoder decoder = buffers.decoder();
        int[] steps = new int[2];
        for (LineScanner lines = new LineScanner(file, buffers);
                lines.hasMore() && steps[0] + steps[1] < DIRECTION_SAMPLE; ) {
            lines.read(LineScanner.MAX_CHUNK_BYTES, (bytes, from, to) -> {
                decoder.decode(bytes, from, to, origin);
                long time = decoder.writtenAt();
                Long before = time == LineDecoder.NO_TIME ? null : times.put(ProcessKey.of(decoder.source()), time);
                if (before != null && before != time) {
                    steps[time < before ? 0 : 1]++;
                }
            });
        }
        return steps[0] >= 2 && steps[0] > 2 * steps[1];
    }

    private void route(byte[] bytes, int from, int to) {
        LineDecoder decoder = buffers.decoder();
        Outcome outcome = decoder.decode(bytes, from, to, origin);
        if (outcome == Outcome.BLANK) {
            return;
        }
        hasTicks |= decoder.isTick();
        Run run = outcome == Outcome.USED ? runOf(decoder) : current;
        if (run == null) {
            run = start(decoder.source());
        }
        current = run;
        run.out.add(lines.number(), bytes, from, to, !lines.isUnterminated());
        pendingBytes += to - from;
        if (pendingBytes > PENDING_BYTES) {
            runs.forEach(each -> each.out.flush());
            pendingBytes = 0;
        }
    }

    private Run runOf(LineDecoder decoder) {
        Source source = decoder.source();
        Ranks ranks = ranksOf(decoder);
        long time = decoder.writtenAt();
        Run run = latest.get(ProcessKey.of(source));
        if (run == null) {
            run = first(source);
        } else if (run.ranks.conflictsWith(ranks) && !isOnlyNode(source)) {
            if (!isAnonymous(source)) {
                throw ambiguous("it has the lines of more than one rank under one name");
            }
            run = start(source);
        } else if (time != LineDecoder.NO_TIME && time + MIN_FALL_MICROS < run.time) {
            run = afterFall(run, run.time - time, ranks);
        }
        run.ranks.addAll(ranks);
        run.time = time == LineDecoder.NO_TIME ? run.time : time;
        run.declared = source.facts().size() >= run.declared.facts().size() ? source : run.declared;
        return run;
    }

    private Ranks ranksOf(LineDecoder decoder) {
        operations.clear();
        signals.clear();
        decoder.appendTo(operations, signals);
        Ranks ranks = new Ranks();
        ranks.add(operations, signals);
        return ranks;
    }

    /** A title and the like, which came before any process, go with the first. */
    private Run first(Source source) {
        if (runs.size() == 1
                && current != null
                && current.time == LineDecoder.NO_TIME
                && isAnonymous(current.declared)) {
            latest.clear();
            latest.put(ProcessKey.of(source), current);
            current.declared = source;
            return current;
        }
        return start(source);
    }

    private Run afterFall(Run before, long fall, Ranks ranks) {
        if (isAnonymous(before.declared) && !before.ranks.sharesWith(ranks)) {
            return start(before.declared);
        }
        if (fall < MAX_FALL_OF_ONE_PROCESS_MICROS) {
            return before;
        }
        if (before.earlierRuns == MAX_RUNS_OF_ONE_PROCESS) {
            throw new UserException(place() + ": the lines are not in order of time; keep them as they were written");
        }
        Run run = start(before.declared);
        run.earlierRuns = before.earlierRuns + 1;
        run.ranks = before.ranks;
        return run;
    }

    private Run start(Source source) {
        if (runs.size() == MAX_RUNS) {
            throw ambiguous("it changes from one process to another more than " + MAX_RUNS + " times");
        }
        Run run = new Run(source);
        runs.add(run);
        latest.put(ProcessKey.of(source), run);
        return run;
    }

    /** The tracker tells a node's processes apart by their ranks. */
    private static boolean isOnlyNode(Source source) {
        return source.pid() == Source.NO_PID && !isAnonymous(source);
    }

    private static boolean isAnonymous(Source source) {
        return source.pid() == Source.NO_PID
                && source.scope().isEmpty()
                && source.instance().equals(Sample.UNDECLARED);
    }

    /** Runs that hold the same rank of a communicator are one process. */
    private void nameAnonymousRuns(ReadLog log) {
        Map<Ranks.Member, Source> owners = new HashMap<>();
        List<Run> anonymous = new ArrayList<>();
        for (Run run : runs) {
            if (!isAnonymous(run.declared)) {
                run.ranks.members().forEach(member -> owners.putIfAbsent(member, run.declared));
            } else if (!run.ranks.isEmpty()) {
                anonymous.add(run);
            }
        }
        if (owners.isEmpty() && !conflict(anonymous)) {
            return;
        }
        Map<ProcessKey, Integer> runCounts = new HashMap<>();
        for (Run run : anonymous) {
            Source owner = run.ranks.members().stream()
                    .filter(owners::containsKey)
                    .map(owners::get)
                    .findFirst()
                    .orElseGet(() -> numbered(run.declared, runCounts.size() + 1, log));
            run.declared = owner;
            run.ranks.members().forEach(member -> owners.putIfAbsent(member, owner));
            if (runCounts.merge(ProcessKey.of(owner), 1, Integer::sum) > MAX_RUNS_OF_ANONYMOUS_PROCESS) {
                throw ambiguous("it mixes the lines of several ranks, and they name no process");
            }
        }
    }

    private static boolean conflict(List<Run> runs) {
        Ranks all = new Ranks();
        for (Run run : runs) {
            if (all.conflictsWith(run.ranks)) {
                return true;
            }
            all.addAll(run.ranks);
        }
        return false;
    }

    private Source numbered(Source anonymous, int number, ReadLog log) {
        log.note("Processes that the lines do not name are numbered in the order of their lines", file.shown());
        String scope = "process-" + number;
        return new Source(
                anonymous.workload(),
                Sample.UNDECLARED,
                "",
                scope,
                Source.NO_PID,
                anonymous.facts(),
                anonymous.labels());
    }

    private String place() {
        return file.shown() + (lines.hasMore() ? ", line " + lines.number() : "");
    }

    private UserException ambiguous(String why) {
        return new UserException(place() + ": cannot tell whose lines these are, as " + why
                + ". Give the folder of INSTANCE/latency-PID.txt files or a tar of it, or put a SOURCE line before"
                + " each process's lines.");
    }
}
