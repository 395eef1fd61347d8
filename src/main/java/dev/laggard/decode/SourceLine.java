package dev.laggard.decode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laggard.telemetry.Announcement;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Source;
import org.jspecify.annotations.Nullable;

/** What a SOURCE line says. */
record SourceLine(
        Identity identity,
        Batch.Position position,
        @Nullable Announcement announcement) {
    private static final int VERSION = 1;

    static SourceLine read(JsonNode line) {
        long version = JsonValues.number(line, "version", Range.COUNT, VERSION);
        if (version > VERSION) {
            throw Rejection.of("version", Long.toString(version), VERSION + "; upgrade the detector before its agents");
        }
        Identity identity = Identity.ofSourceLine(line);
        String fileId = Names.value("file_id", JsonValues.text(line, "file_id"));
        Batch.Position position = fileId.isEmpty() || !line.hasNonNull("offset")
                ? Batch.Position.UNKNOWN
                : new Batch.Position(fileId, JsonValues.number(line, "offset", Range.TOTAL), 0);
        boolean announces = identity.pid() != Source.NO_PID && line.hasNonNull("ts");
        return new SourceLine(
                identity, position, announces ? new Announcement(JsonValues.number(line, "ts", Range.TIME)) : null);
    }
}
