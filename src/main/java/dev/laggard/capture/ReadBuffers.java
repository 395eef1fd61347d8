package dev.laggard.capture;

import dev.laggard.decode.LineDecoder;

/** What all the files of a capture share, since they are read one at a time and there may be a hundred thousand. */
final class ReadBuffers {
    private final LineDecoder decoder = new LineDecoder();
    private final Scratch scratch;
    private byte[] buffer = new byte[0];

    ReadBuffers(Scratch scratch) {
        this.scratch = scratch;
    }

    LineDecoder decoder() {
        return decoder;
    }

    Scratch scratch() {
        return scratch;
    }

    /** At least this many bytes, good until the next call. */
    byte[] buffer(int bytes) {
        if (buffer.length < bytes) {
            buffer = new byte[bytes];
        }
        return buffer;
    }
}
