package dev.laggard.decode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laggard.telemetry.Link;

/** Reads a LINK line: the tap's sum of one process's send steps to one peer. */
final class LinkFormat implements LineFormat {
    @Override
    public boolean matches(JsonLine line) {
        return line.category().equals("LINK");
    }

    @Override
    public Outcome read(JsonLine line, LineOutput out) {
        out.aboutProcess(Identity.ofRecord(line.json()));
        return out.use(link(line.json()));
    }

    /** Optional, and no reason to reject a line. */
    private static long waitMicros(JsonNode micros) {
        return Math.max(Link.UNKNOWN_WAIT, micros.asLong(Link.UNKNOWN_WAIT));
    }

    private static Link link(JsonNode line) {
        long dur = JsonValues.number(line, "dur", Range.DURATION);
        return new Link(
                JsonValues.number(line, "ts", Range.TIME) + dur,
                dur,
                Link.Form.WINDOW,
                JsonValues.hash(line.path("comm_hash"), "comm_hash"),
                (int) JsonValues.number(line, "rank", Range.RANK),
                (int) JsonValues.number(line, "peer", Range.RANK),
                JsonValues.number(line, "steps", Range.COUNT),
                JsonValues.number(line, "bytes", Range.COUNT),
                JsonValues.number(line, "net_us", Range.DURATION),
                waitMicros(line.path("wait_us")));
    }
}
