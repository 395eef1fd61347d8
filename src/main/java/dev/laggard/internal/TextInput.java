package dev.laggard.internal;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** The one place where a user's file becomes text: UTF-8 or UTF-16, with or without a byte order mark. */
public final class TextInput {
    private static final int HEAD_BYTES = 8;
    private static final Pattern LATIN_TEXT = Pattern.compile("[\\t-\\xff]{4}");

    private TextInput() {}

    /** The text without its mark. Closing the reader closes the stream. */
    public static BufferedReader reader(InputStream bytes, CodingErrorAction onBadBytes) throws IOException {
        PushbackInputStream in = new PushbackInputStream(bytes, HEAD_BYTES);
        byte[] head = in.readNBytes(HEAD_BYTES);
        in.unread(head);
        return new BufferedReader(new InputStreamReader(
                withoutMark(in), charset(head).newDecoder().onMalformedInput(onBadBytes)));
    }

    /** The encoding of a file that starts with these bytes. */
    public static Charset charset(byte[] head) throws IOException {
        ByteOrderMark mark = withoutMark(new ByteArrayInputStream(head)).getBOM();
        if (mark != null) {
            return Charset.forName(mark.getCharsetName());
        }
        // Release 0.1.0 read UTF-16 with no mark, so that stays. No UTF-8 text has a zero in every other byte.
        for (Charset wide : List.of(UTF_16LE, UTF_16BE)) {
            if (LATIN_TEXT
                    .matcher(new String(head, 0, Math.min(head.length, HEAD_BYTES), wide))
                    .matches()) {
                return wide;
            }
        }
        return UTF_8;
    }

    private static BOMInputStream withoutMark(InputStream in) throws IOException {
        return BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
    }
}
