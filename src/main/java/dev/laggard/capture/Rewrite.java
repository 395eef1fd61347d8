package dev.laggard.capture;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A new file of some of another's lines, each after the number that it had there. It is never left open. */
final class Rewrite {
    private final TextFile original;
    private final Scratch scratch;
    private final Path file;
    private ByteArrayOutputStream pending = new ByteArrayOutputStream();
    private long size;

    Rewrite(TextFile original, Scratch scratch) {
        this.original = original;
        this.scratch = scratch;
        this.file = scratch.newFile();
    }

    void add(long number, byte[] bytes, int from, int to, boolean terminated) {
        pending.writeBytes((number + " ").getBytes(StandardCharsets.US_ASCII));
        pending.write(bytes, from, to - from);
        if (terminated) {
            pending.write('\n');
        }
        if (pending.size() >= LineScanner.MAX_CHUNK_BYTES) {
            flush();
        }
    }

    void flush() {
        if (pending.size() == 0) {
            return;
        }
        try {
            Files.write(file, pending.toByteArray(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw scratch.cannotWrite(e);
        }
        size += pending.size();
        pending = new ByteArrayOutputStream();
    }

    TextFile finish() {
        flush();
        return original.rewritten(file, size);
    }
}
