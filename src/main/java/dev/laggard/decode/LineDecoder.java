package dev.laggard.decode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Source;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one line at a time, and holds the result until the next. A reader calls {@link #decode}, picks a batch by
 * {@link #source} and {@link #writtenAt}, and then calls {@link #appendTo}.
 *
 * <p>One decoder serves any number of files on one thread: all that lasts from line to line is in each file's {@link
 * Origin}. CoMMA's usual lines allocate nothing.
 */
public final class LineDecoder {
    /** The time of a line that has none. It is below every real time, so it never moves a running maximum. */
    public static final long NO_TIME = Long.MIN_VALUE;

    private static final int MAX_ENVELOPES = 4;

    /** What a line turned out to be. */
    enum Content {
        NOTHING,
        OPERATION,
        SIGNAL,
        SOURCE,
        TICK
    }

    private final OperationRecord operation = new OperationRecord();
    private final FastPath fastPath = new FastPath(operation);
    private final FastSource fastSource = new FastSource();
    private final boolean usesFastPath;
    private Content content = Content.NOTHING;
    private @Nullable JsonNode otlp;
    private @Nullable Signal signal;
    private Source source = Identity.NONE.toSource();
    private Batch.Position position = Batch.Position.UNKNOWN;
    private boolean shipsFile;
    private String cause = "";
    private String task = "";

    public LineDecoder() {
        this(true);
    }

    private LineDecoder(boolean usesFastPath) {
        this.usesFastPath = usesFastPath;
    }

    /** A decoder that gives every line to Jackson: the reference that tests and fuzzers hold the fast path to. */
    public static LineDecoder withoutFastPath() {
        return new LineDecoder(false);
    }

    /** The index of the first line feed from {@code from} on, or {@code to} if there is none before it. */
    public static int endOfLine(byte[] bytes, int from, int to) {
        return ByteCursor.indexOf((byte) '\n', bytes, from, to);
    }

    /**
     * Decodes the UTF-8 from {@code from} up to {@code to}, with or without its line ending. It may be a JSON object
     * that spans several lines. No content makes this throw.
     */
    public Outcome decode(byte[] bytes, int from, int to, Origin origin) {
        reset(origin);
        if (usesFastPath && fastPath.readOperation(bytes, from, withoutLineEnding(bytes, from, to))) {
            content = Content.OPERATION;
            return Outcome.USED;
        }
        return decodeOther(bytes, from, to, origin);
    }

    /**
     * Decodes the next line if it is one of CoMMA's usual operations, which spares looking for its end first. Returns the
     * index of its line feed, with the outcome {@link Outcome#USED}; or -1, and the line is then for {@link #decode}.
     */
    @SuppressWarnings("ReferenceEquality")
    public int decodeIfUsual(byte[] bytes, int from, int limit, Origin origin) {
        int end = usesFastPath ? fastPath.readOperationAndLineFeed(bytes, from, limit) : -1;
        if (end >= 0 && (content != Content.OPERATION || source != origin.source())) {
            reset(origin);
            content = Content.OPERATION;
        }
        return end;
    }

    private void reset(Origin origin) {
        content = Content.NOTHING;
        signal = null;
        otlp = null;
        source = origin.source();
        position = Batch.Position.UNKNOWN;
        cause = "";
        task = "";
    }

    private static int withoutLineEnding(byte[] bytes, int from, int to) {
        int end = to > from && bytes[to - 1] == '\n' ? to - 1 : to;
        return end > from && bytes[end - 1] == '\r' ? end - 1 : end;
    }

    private Outcome decodeOther(byte[] bytes, int from, int to, Origin origin) {
        try {
            if (to - from > Limits.LINE_BYTES) {
                throw new Rejection("the line is longer than " + Limits.mebibytes(Limits.LINE_BYTES));
            }
            if (usesFastPath) {
                int end = withoutLineEnding(bytes, from, to);
                SourceLine shipped = fastSource.read(bytes, from, end);
                if (shipped != null) {
                    return declare(() -> shipped, true, origin, Identity.NONE);
                }
                if (fastPath.isGroup(bytes, from, end)) {
                    return Outcome.IGNORED;
                }
            }
            return readText(bytes, from, to, origin, Identity.NONE, 0);
        } catch (Rejection rejection) {
            cause = rejection.reason();
            return Outcome.REJECTED;
        }
    }

    /** Whose the line is. Lines about a whole node have no pid. Compare by reference first: it rarely changes. */
    public Source source() {
        return source;
    }

    /**
     * When the line was written, in microseconds by its node's clock: an operation's end plus 2 s, a reclaimed one's
     * {@code ts} plus {@code timeout_dur}, or a signal's time. {@link #NO_TIME} if it has none, or was not used.
     */
    public long writtenAt() {
        if (content == Content.OPERATION) {
            return operation.writtenAt();
        }
        return signal == null ? NO_TIME : signal.ts();
    }

    /** Adds the line's operation and signals, if it has any. */
    public void appendTo(Operations operations, List<Signal> signals) {
        if (content == Content.OPERATION) {
            operation.appendTo(operations, signals);
        } else if (signal != null) {
            signals.add(signal);
        }
    }

    /** Why the line was rejected, safe to print; otherwise empty. */
    public String cause() {
        return cause;
    }

    /** For a SOURCE line with a {@code file_id}, where the next line starts in the producer's file; else unknown. */
    public Batch.Position position() {
        return position;
    }

    /** The rejected line, if it was OTLP. That speaks for many processes, so only a message can hold it. */
    @Nullable
    JsonNode otlp() {
        return otlp;
    }

    Content content() {
        return content;
    }

    /** Whether the last SOURCE line had a {@code file_id}. */
    boolean shipsFile() {
        return shipsFile;
    }

    private Outcome readText(byte[] bytes, int from, int to, Origin origin, Identity outer, int depth) {
        int start = skipBlanks(bytes, from, to);
        if (start < to && bytes[start] != '{') {
            Prefix prefix = Prefix.of(bytes, start, to);
            start = prefix.end();
            task = prefix.task();
        }
        if (start == to) {
            return depth == 0 ? Outcome.BLANK : Outcome.IGNORED;
        }
        return readObject(parse(bytes, start, to, origin), origin, outer, depth);
    }

    private JsonNode parse(byte[] bytes, int from, int to, Origin origin) {
        try {
            return JsonValues.parse(bytes, from, to);
        } catch (Rejection broken) {
            String text = new String(bytes, from, to - from, StandardCharsets.ISO_8859_1);
            if (text.contains("\"SOURCE\"")) {
                content = Content.SOURCE;
                shipsFile = text.contains("\"file_id\"");
                origin.refuse(shipsFile);
                source = origin.source();
            }
            throw broken;
        }
    }

    /** Skips white space, a byte order mark, and the zeros that a file shows where its disk space was freed. */
    static int skipBlanks(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to) {
            byte b = bytes[at];
            if (b == ' ' || b == '\t' || b == '\r' || b == '\n' || b == 0) {
                at++;
            } else if (to - at >= 3
                    && b == (byte) 0xef
                    && bytes[at + 1] == (byte) 0xbb
                    && bytes[at + 2] == (byte) 0xbf) {
                at += 3;
            } else {
                break;
            }
        }
        return at;
    }

    private Outcome readObject(JsonNode line, Origin origin, Identity outer, int depth) {
        if (line.hasNonNull("cat")) {
            return readCategory(line, origin, outer);
        }
        if (HeartbeatJson.isEvent(line)) {
            source = ofProcess(line, origin, outer);
            return use(HeartbeatJson.readEvent(line, HeartbeatProto.NO_TIME));
        }
        Envelope envelope = Envelope.open(line);
        if (envelope != null) {
            Limits.require(depth + 1, MAX_ENVELOPES, "envelopes around one line");
            return readEnvelope(envelope.content(), origin, envelope.identity().over(outer), depth + 1);
        }
        if (OtlpJson.matches(line)) {
            otlp = line;
            throw new Rejection("OTLP metrics are read from Kafka or Pub/Sub, one export a message");
        }
        if (line.has("ph") || line.path("name").asText().startsWith("collective_")) {
            return Outcome.IGNORED;
        }
        throw new Rejection("a JSON object with no \"cat\" that is neither a heartbeat nor a log entry");
    }

    private Outcome readEnvelope(JsonNode inner, Origin origin, Identity outer, int depth) {
        source = outer.over(origin.current()).toSource();
        if (inner.isObject()) {
            return readObject(inner, origin, outer, depth);
        }
        byte[] text = JsonValues.asText(inner, "the payload").getBytes(StandardCharsets.UTF_8);
        return readText(text, 0, text.length, origin, outer, depth);
    }

    private Outcome readCategory(JsonNode line, Origin origin, Identity outer) {
        String category = JsonValues.text(line, "cat").toUpperCase(Locale.ROOT);
        switch (category) {
            case "COLL", "P2P" -> {
                source = ofProcess(line, origin, outer);
                OperationJson.read(line, category.equals("P2P"), operation);
                content = Content.OPERATION;
                return Outcome.USED;
            }
            case "HEARTBEAT", "LINK" -> {
                source = ofProcess(line, origin, outer);
                return use(category.equals("LINK") ? SignalJson.link(line) : HeartbeatJson.readLine(line));
            }
            case "NODE", "PAUSE", "HARDWARE" -> {
                source = ofNode(line, origin, outer);
                return use(SignalJson.aboutNode(category, line));
            }
            case "SOURCE" -> {
                return declare(() -> SourceLine.read(line), line.hasNonNull("file_id"), origin, outer);
            }
            default -> {
                content = category.equals("TICK") ? Content.TICK : Content.NOTHING;
                return Outcome.IGNORED;
            }
        }
    }

    private Outcome use(@Nullable Signal said) {
        signal = said;
        content = said == null ? Content.NOTHING : Content.SIGNAL;
        return said == null ? Outcome.IGNORED : Outcome.USED;
    }

    private Outcome declare(Supplier<SourceLine> line, boolean hasFileId, Origin origin, Identity outer) {
        content = Content.SOURCE;
        shipsFile = hasFileId;
        try {
            SourceLine said = line.get();
            origin.declare(said.identity().over(outer), shipsFile);
            position = said.position();
            signal = said.announcement();
            return Outcome.USED;
        } catch (Rejection rejection) {
            origin.refuse(shipsFile);
            throw rejection;
        } finally {
            source = origin.source();
        }
    }

    private Source ofProcess(JsonNode line, Origin origin, Identity outer) {
        Identity own = Identity.ofRecord(line).over(outer);
        if (own.equals(Identity.NONE) && task.isEmpty()) {
            return origin.source();
        }
        Identity identity = own.over(origin.current());
        // Where a launcher has merged several processes' output, its label is all that tells them apart.
        boolean onlyLabelled =
                identity.pid() == Source.NO_PID && identity.scope().isEmpty();
        Source named = (onlyLabelled ? identity.withScope(task) : identity).toSource();
        return named.equals(origin.source()) ? origin.source() : named;
    }

    private static Source ofNode(JsonNode line, Origin origin, Identity outer) {
        Source named =
                Identity.ofRecord(line).over(outer).over(origin.current()).toSource();
        return new Source(
                named.workload(),
                named.instance(),
                named.host(),
                named.scope(),
                Source.NO_PID,
                named.facts(),
                named.labels());
    }
}
