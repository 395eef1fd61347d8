package dev.laggard.decode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Source;
import org.jspecify.annotations.Nullable;

/** What the last line said. It is reused for every line, so that the usual ones allocate nothing. */
final class DecodedLine {
    final OperationRecord operation = new OperationRecord();
    Content content = Content.NOTHING;

    @Nullable
    JsonNode otlp;

    @Nullable
    Signal signal;

    Source source = Identity.NONE.toSource();
    Batch.Position position = Batch.Position.UNKNOWN;
    boolean shipsFile;
    String cause = "";

    /** What a line turned out to be. */
    enum Content {
        NOTHING,
        OPERATION,
        SIGNAL,
        SOURCE,
        TICK
    }

    void reset(Origin origin) {
        content = Content.NOTHING;
        signal = null;
        otlp = null;
        source = origin.source();
        position = Batch.Position.UNKNOWN;
        cause = "";
    }
}
