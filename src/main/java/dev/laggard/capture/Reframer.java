package dev.laggard.capture;

import dev.laggard.decode.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * Puts each record of a JSON document on a line: arrays, pretty-printed objects, and lists inside a wrapper such as a
 * Chrome trace. It only matches brackets, because a parser would lose all that follows one broken record.
 */
final class Reframer {
    private static final Pattern LIST_OF_RECORDS =
            Pattern.compile("\"(?:traceEvents|entries|events|records|items|data|results|rows)\" ?: ?\\[$");
    private static final int KEY_BYTES = 20;

    private final Rewrite out;
    private byte[] record = new byte[1 << 10];
    private int length;
    private long line = 1;
    private int column;
    private long firstLine;
    private int firstColumn;
    private int objects;
    private int lists;
    private boolean inText;
    private boolean escaped;
    private boolean wrapped;
    private boolean discarding;

    private Reframer(Rewrite out) {
        this.out = out;
    }

    /** Reframes the first {@code bytes} of the file. */
    static TextFile reframe(TextFile file, long bytes, ReadBuffers buffers) {
        Reframer reframer = new Reframer(new Rewrite(file, buffers.scratch()));
        byte[] buffer = buffers.buffer(LineScanner.MAX_CHUNK_BYTES);
        try (InputStream in = Files.newInputStream(file.content())) {
            long left = Math.min(bytes, file.size());
            for (int count; (count = in.read(buffer, 0, (int) Math.min(left, buffer.length))) > 0; left -= count) {
                for (int i = 0; i < count; i++) {
                    reframer.accept(buffer[i]);
                }
            }
        } catch (IOException e) {
            throw file.cannotRead(e);
        }
        if (reframer.objects > 0) {
            reframer.endRecord(false);
        }
        return reframer.out.finish();
    }

    private void accept(byte b) {
        column++;
        if (b == '\n' || b == '\r') {
            line += b == '\n' ? 1 : 0;
            column = 0;
            inText = false;
        }
        if (objects == 0) {
            between(b);
        } else if (inText) {
            append(b);
            inText = escaped || b != '"';
            escaped = !escaped && b == '\\';
        } else {
            within(b);
        }
    }

    private void between(byte b) {
        if (b == '{') {
            startRecord();
            append(b);
        } else if (b == ']' && wrapped) {
            // The wrapper's other fields are no records.
            wrapped = false;
            discarding = true;
            startRecord();
            firstColumn = -1;
            append(b);
        }
    }

    private void within(byte b) {
        if (b == '{' && column == firstColumn && lists == 0 && !endsWith(':')) {
            // It lines up with the start of this record, which must then lack its end.
            endRecord(true);
            between(b);
            return;
        }
        boolean blank = b == ' ' || b == '\t' || b == '\n' || b == '\r';
        if (!blank || record[length - 1] != ' ') {
            append(blank ? (byte) ' ' : b);
        }
        inText = b == '"';
        objects += b == '{' ? 1 : b == '}' ? -1 : 0;
        lists += b == '[' ? 1 : b == ']' ? -1 : 0;
        if (objects == 0) {
            endRecord(true);
        } else if (b == '[' && objects == 1 && lists == 1 && !wrapped && opensListOfRecords()) {
            wrapped = true;
            discarding = false;
            objects = 0;
        }
    }

    private boolean endsWith(char last) {
        return record[length - 1] == last || (length > 1 && record[length - 1] == ' ' && record[length - 2] == last);
    }

    private boolean opensListOfRecords() {
        int from = Math.max(0, length - KEY_BYTES);
        return LIST_OF_RECORDS
                .matcher(new String(record, from, length - from, StandardCharsets.ISO_8859_1))
                .find();
    }

    private void startRecord() {
        length = 0;
        objects = 1;
        lists = 0;
        escaped = false;
        firstLine = line;
        firstColumn = column;
    }

    private void append(byte b) {
        if (length > Limits.LINE_BYTES) {
            // One byte over is enough for the decoder to refuse it; the newest stays in view.
            length--;
        } else if (length == record.length) {
            record = Arrays.copyOf(record, 2 * length);
        }
        record[length++] = b;
    }

    private void endRecord(boolean terminated) {
        if (!discarding) {
            out.add(firstLine, record, 0, length, terminated);
        }
        discarding = false;
        objects = 0;
    }
}
