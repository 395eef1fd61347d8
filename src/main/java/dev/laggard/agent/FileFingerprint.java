package dev.laggard.agent;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * A file's first line, which holds a time and so tells the file from every other. Unlike an inode it follows the
 * content through a copy, and changes when the file is truncated and written again.
 *
 * @param position not 0 if the file was truncated under a writer that kept its place
 */
@SuppressWarnings("ArrayRecordComponent")
record FileFingerprint(long position, byte[] bytes, String fingerprint) {

    /** Stored in offsets and sent as the file id, so it cannot change. */
    private static final int HASH_BYTES = 8;

    static FileFingerprint of(String owner, long position, byte[] bytes) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update((owner + "\n" + position + "\n").getBytes(StandardCharsets.UTF_8));
            return new FileFingerprint(position, bytes, HexFormat.of().formatHex(digest.digest(bytes), 0, HASH_BYTES));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    long end() {
        return position + bytes.length;
    }

    String text() {
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
