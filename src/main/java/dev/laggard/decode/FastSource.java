package dev.laggard.decode;

import dev.laggard.decode.ByteCursor.Literal;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Fact;
import dev.laggard.telemetry.Source;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The fast path for the SOURCE line that begins each of the agent's messages, which through Jackson costs as much as
 * twenty records. The agent's fields may come in any order, as long as {@code file_id} and {@code offset} end the line.
 */
final class FastSource {
    private static final Literal START = Literal.of("{\"cat\":\"SOURCE\"");
    private static final Literal VERSION = Literal.of(",\"version\":1");
    private static final Literal WORKLOAD = textKey("workload");
    private static final Literal INSTANCE_ID = textKey("instance_id");
    private static final Literal HOST = textKey("host");
    private static final Literal SCOPE = textKey("scope");
    private static final Literal PID = Literal.key("pid");
    private static final Literal LABELS = Literal.of(",\"labels\":{\"");
    private static final Literal LABEL_VALUE = Literal.of(":\"");
    private static final Literal NEXT_LABEL = Literal.of(",\"");
    private static final Literal FILE_ID = textKey("file_id");
    private static final Literal OFFSET = Literal.key("offset");
    private static final Literal QUOTE = Literal.of("\"");
    private static final Literal OBJECT_END = Literal.of("}");
    private static final Fact[] FACTS = Fact.values();
    private static final Literal[] FACT_KEYS =
            Arrays.stream(FACTS).map(fact -> Literal.key(fact.field())).toArray(Literal[]::new);
    private static final int MAX_BYTES = 1 << 16;

    private final ByteCursor in = new ByteCursor();

    /** Null unless the line is in the agent's form. */
    @Nullable
    SourceLine read(byte[] bytes, int from, int to) {
        if (to - from > MAX_BYTES) {
            return null;
        }
        in.start(bytes, from, to);
        if (!in.take(START)) {
            return null;
        }
        Identity identity = readIdentity();
        String fileId = in.string(Limits.VALUE_CHARS);
        in.expect(OFFSET);
        long offset = in.number(Range.TOTAL);
        in.expect(OBJECT_END);
        return in.isAtEnd() && !fileId.isEmpty()
                ? new SourceLine(identity, new Batch.Position(fileId, offset, 0), null)
                : null;
    }

    private Identity readIdentity() {
        String workload = "";
        String instanceId = "";
        String host = "";
        String scope = "";
        long pid = Source.NO_PID;
        Map<Fact, String> facts = new EnumMap<>(Fact.class);
        Map<String, String> labels = Map.of();
        while (!in.hasFailed() && !in.take(FILE_ID)) {
            if (in.take(WORKLOAD)) {
                workload = in.string(Limits.NAME_CHARS);
            } else if (in.take(INSTANCE_ID)) {
                instanceId = in.string(Limits.NAME_CHARS);
            } else if (in.take(HOST)) {
                host = in.string(Limits.NAME_CHARS);
            } else if (in.take(SCOPE)) {
                scope = in.string(Limits.NAME_CHARS);
            } else if (in.take(PID)) {
                pid = in.number(Range.PID);
            } else if (in.take(LABELS)) {
                labels = readLabels();
            } else if (!in.take(VERSION) && !readFacts(facts)) {
                in.fail();
            }
        }
        return new Identity(workload, instanceId, host, scope, pid, facts, labels, false);
    }

    /** Reads a run of facts that are in their declared order, and says whether there was one. */
    private boolean readFacts(Map<Fact, String> facts) {
        boolean found = false;
        for (int i = 0; i < FACTS.length; i++) {
            if (in.take(FACT_KEYS[i])) {
                boolean isText =
                        !FACTS[i].equals(Fact.GLOBAL_RANK) && !FACTS[i].equals(Fact.WORLD_SIZE) && in.take(QUOTE);
                String value = isText ? in.string(Limits.NAME_CHARS) : Long.toString(in.number(Range.RANK));
                if (value.isEmpty()) {
                    facts.remove(FACTS[i]);
                } else {
                    facts.put(FACTS[i], value);
                }
                found = true;
            }
        }
        return found;
    }

    private Map<String, String> readLabels() {
        Map<String, String> labels = new TreeMap<>();
        do {
            String name = in.string(Limits.NAME_CHARS);
            in.expect(LABEL_VALUE);
            labels.put(name, in.string(Limits.VALUE_CHARS));
        } while (labels.size() < Limits.LABELS && in.take(NEXT_LABEL));
        in.expect(OBJECT_END);
        return labels;
    }

    private static Literal textKey(String name) {
        return Literal.of(",\"" + name + "\":\"");
    }
}
