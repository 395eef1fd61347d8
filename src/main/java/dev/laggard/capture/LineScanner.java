package dev.laggard.capture;

import dev.laggard.decode.Limits;
import dev.laggard.decode.LineDecoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** A place in a file, from which its lines are read a chunk at a time. The file is open only during a read. */
final class LineScanner {
    static final int MAX_CHUNK_BYTES = 128 << 10;

    /** Enough for the decoder to see that a line is too long, even after its number. */
    private static final int OVERLONG = Limits.LINE_BYTES + 32;

    private final TextFile file;
    private final ReadBuffers buffers;
    private long end;
    private long offset;
    private long number;
    private boolean skipping;
    private boolean unterminated;

    interface Visitor {
        /** The bytes are good only during the call, and have no line feed. */
        void line(byte[] bytes, int from, int to);

        /** A chance to take the line before its end is sought. Returns the index of its line feed, or -1 to decline. */
        default int quickLine(byte[] bytes, int from, int limit) {
            return -1;
        }
    }

    LineScanner(TextFile file, ReadBuffers buffers) {
        this.file = file;
        this.buffers = buffers;
        this.end = file.size();
    }

    /** Another reader at the same place. */
    LineScanner copy() {
        LineScanner copy = new LineScanner(file, buffers);
        copy.offset = offset;
        copy.number = number;
        copy.skipping = skipping;
        return copy;
    }

    boolean hasMore() {
        return offset < end;
    }

    long offset() {
        return offset;
    }

    /** The number of the line being visited, in the user's file. */
    long number() {
        return number;
    }

    /** Whether the line being visited is the last and has no line feed. */
    boolean isUnterminated() {
        return unterminated;
    }

    /** Visits the whole lines in about the next {@code chunk} bytes, or the next line if it is longer. */
    void read(int chunk, Visitor visitor) {
        try (FileChannel channel = FileChannel.open(file.content())) {
            long before = offset;
            for (int size = chunk; offset == before && hasMore(); size = Math.min(4 * size, OVERLONG)) {
                byte[] bytes = buffers.buffer(size);
                int length = fill(channel, bytes, size);
                offset += split(bytes, length, visitor);
            }
        } catch (IOException e) {
            throw file.cannotRead(e);
        }
    }

    private int fill(FileChannel channel, byte[] bytes, int size) throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(bytes, 0, (int) Math.min(size, end - offset));
        while (buffer.hasRemaining()) {
            if (channel.read(buffer, offset + buffer.position()) < 0) {
                // CoMMA truncates its file when NCCL starts again.
                end = offset + buffer.position();
                break;
            }
        }
        return buffer.position();
    }

    /** Returns how many of the bytes are done with. */
    private int split(byte[] bytes, int length, Visitor visitor) {
        int from = 0;
        // Where a file's disk space was freed, gigabytes of zeros may come before its first line.
        while (from < length && bytes[from] == 0) {
            from++;
        }
        for (int to; (to = visitWhole(bytes, from, length, visitor)) < length; from = to + 1) {
            skipping = false;
        }
        unterminated = offset + length == end;
        boolean overlong = length - from >= OVERLONG;
        if (from < length && (unterminated || overlong || skipping)) {
            visit(bytes, from, length, visitor);
            skipping = true;
            return length;
        }
        return from;
    }

    /** Returns the index of the line feed, or {@code length} if the line has none and was not visited. */
    private int visitWhole(byte[] bytes, int from, int length, Visitor visitor) {
        if (!skipping && !file.numbered()) {
            number++;
            int to = visitor.quickLine(bytes, from, length);
            if (to >= 0) {
                return to;
            }
            number--;
        }
        int to = LineDecoder.endOfLine(bytes, from, length);
        if (to < length) {
            visit(bytes, from, to, visitor);
        }
        return to;
    }

    private void visit(byte[] bytes, int from, int to, Visitor visitor) {
        if (skipping) {
            return;
        }
        int start = from;
        if (file.numbered()) {
            for (number = 0; bytes[start++] != ' '; ) {
                number = 10 * number + bytes[start - 1] - '0';
            }
        } else {
            number++;
        }
        visitor.line(bytes, start, to);
    }
}
