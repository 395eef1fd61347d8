package dev.laggard.capture;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Turns round a file that has its newest line first, as a Logs Explorer download does. */
final class Reversal {
    @SuppressWarnings("ArrayRecordComponent")
    private record Line(long number, byte[] text) {}

    private Reversal() {}

    static TextFile reverse(TextFile file, ReadBuffers buffers) {
        List<LineScanner> chunks = new ArrayList<>();
        for (LineScanner lines = new LineScanner(file, buffers); lines.hasMore(); ) {
            chunks.add(lines.copy());
            lines.read(LineScanner.MAX_CHUNK_BYTES, (bytes, from, to) -> {});
        }
        Rewrite out = new Rewrite(file, buffers.scratch());
        for (int i = chunks.size() - 1; i >= 0; i--) {
            LineScanner chunk = chunks.get(i);
            List<Line> held = new ArrayList<>();
            chunk.read(
                    LineScanner.MAX_CHUNK_BYTES,
                    (bytes, from, to) -> held.add(new Line(chunk.number(), Arrays.copyOfRange(bytes, from, to))));
            for (int j = held.size() - 1; j >= 0; j--) {
                Line line = held.get(j);
                out.add(line.number(), line.text(), 0, line.text().length, true);
            }
        }
        return out.finish();
    }
}
