package dev.laggard.capture;

import dev.laggard.settings.UserException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.IntConsumer;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * Guards against decompression bombs. It counts the bytes read from one path's packed files and the bytes that they
 * unpack to, through every layer, and stops the read when the second outgrow the first.
 */
final class DecompressionLimit {
    /** Recorded captures pack to between a 13th and a 60th of their size, which leaves a margin of four. */
    private static final long MAX_RATIO = 250;

    /** Allowed at any ratio, since a small file of padding or repeats may pack far better. */
    private static final long FREE_BYTES = 64L << 20;
    /** About a billion records. */
    private static final long MAX_BYTES = 256L << 30;

    private long packed;
    private long unpacked;

    void addPacked(long packedBytes) {
        packed += packedBytes;
    }

    InputStream countingPacked(InputStream in) {
        return counting(in, this::addPacked);
    }

    InputStream countingUnpacked(InputStream in, String shown) {
        return counting(in, bytes -> {
            unpacked += bytes;
            if (unpacked > MAX_BYTES) {
                throw tooLarge(shown, (MAX_BYTES >> 30) + " GiB");
            }
            if (unpacked > FREE_BYTES + MAX_RATIO * packed) {
                throw tooLarge(shown, MAX_RATIO + " times its size");
            }
        });
    }

    private static UserException tooLarge(String shown, String limit) {
        return new UserException(shown + " unpacks to more than " + limit + "; if it is telemetry, unpack it first");
    }

    private static InputStream counting(InputStream in, IntConsumer count) {
        return new ProxyInputStream(in) {
            @Override
            protected void afterRead(int bytes) {
                count.accept(Math.max(bytes, 0));
            }

            /** Skipped bytes are unpacked too, and must be counted. */
            @Override
            public long skip(long bytes) throws IOException {
                return readNBytes((int) Math.min(bytes, 1 << 16)).length;
            }
        };
    }
}
