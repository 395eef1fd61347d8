package dev.laggard.decode;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdUtils;

/** Unpacks a message that its first bytes show to be gzip or zstd. */
final class Compression {
    /** A window of 128 MiB, which is what {@code zstd --long} writes. */
    private static final int WINDOW_BITS = 27;

    private Compression() {}

    static byte[] unpack(byte[] body) {
        // Not CompressorStreamFactory.detect, which would throw an exception for every plain message.
        boolean gzip = GzipCompressorInputStream.matches(body, body.length);
        if (!gzip && !ZstdUtils.matches(body, body.length)) {
            return body;
        }
        try (InputStream in = gzip ? new GZIPInputStream(new ByteArrayInputStream(body)) : zstd(body)) {
            byte[] plain = in.readNBytes(Limits.DECOMPRESSED_BYTES);
            if (in.read() >= 0) {
                throw new Rejection("the message unpacks to more than " + Limits.mebibytes(Limits.DECOMPRESSED_BYTES));
            }
            return plain;
        } catch (IOException e) {
            throw new Rejection("the message is damaged " + (gzip ? "gzip" : "zstd") + ": " + e.getMessage());
        }
    }

    private static InputStream zstd(byte[] body) throws IOException {
        return new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(body)).setLongMax(WINDOW_BITS);
    }
}
