package dev.laggard.simulate;

import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** ASCII text that is either built or only measured, so that one piece of code gives a line and its length. */
final class Text {
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> 10 * power).limit(19).toArray();

    private final @Nullable StringBuilder built;
    private int length;

    private Text(@Nullable StringBuilder built) {
        this.built = built;
    }

    static Text measured() {
        return new Text(null);
    }

    static Text into(StringBuilder built) {
        return new Text(built);
    }

    Text add(String piece) {
        length += piece.length();
        if (built != null) {
            built.append(piece);
        }
        return this;
    }

    Text add(long number) {
        if (built != null || number < 0) {
            return add(Long.toString(number));
        }
        // 1233 / 4096 is log10(2), so this is the number of digits or one fewer.
        int digits = ((Long.SIZE - Long.numberOfLeadingZeros(number | 1)) * 1_233) >>> 12;
        length += (number | 1) >= POWERS_OF_TEN[digits] ? digits + 1 : digits;
        return this;
    }

    int length() {
        return length;
    }
}
