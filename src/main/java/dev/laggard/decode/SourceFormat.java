package dev.laggard.decode;

/** Reads a SOURCE line, which says whose the following lines are. */
final class SourceFormat implements LineFormat {
    @Override
    public boolean matches(JsonLine line) {
        return line.category().equals("SOURCE");
    }

    @Override
    public Outcome read(JsonLine line, LineOutput out) {
        return out.declare(() -> SourceLine.read(line.json()), line.json().hasNonNull("file_id"));
    }
}
