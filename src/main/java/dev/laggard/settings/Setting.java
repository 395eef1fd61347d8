package dev.laggard.settings;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A key, with its default, its meaning and the values it takes.
 *
 * @param fallback the default as a user would write it; null if the key is required
 * @param accepts what would work, for errors and the reference: "a duration from 1s to 1d"
 */
public record Setting<T>(String key, @Nullable String fallback, String meaning, String accepts, Parser<T> parser)
        implements Serializable {

    /** Throws IllegalArgumentException for text that is not acceptable. */
    public interface Parser<T> extends Serializable {
        T parse(String text);
    }

    public T parse(String text) {
        try {
            return parser.parse(text.strip());
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new SettingException(key + ": '" + text + "' will not do; expected " + accepts, e);
        }
    }

    public static Setting<String> text(String key, @Nullable String fallback, String meaning) {
        return new Setting<>(key, fallback, meaning, "text", text -> text);
    }

    public static Setting<String> choice(String key, @Nullable String fallback, List<String> choices, String meaning) {
        return new Setting<>(key, fallback, meaning, "one of " + String.join(", ", choices), text -> {
            String choice = text.toLowerCase(Locale.ROOT);
            require(choices.contains(choice));
            return choice;
        });
    }

    public static Setting<Boolean> flag(String key, boolean fallback, String meaning) {
        return new Setting<>(key, String.valueOf(fallback), meaning, "true or false", text -> {
            String word = text.toLowerCase(Locale.ROOT);
            require(List.of("true", "yes", "on", "false", "no", "off").contains(word));
            return List.of("true", "yes", "on").contains(word);
        });
    }

    public static Setting<Integer> whole(String key, int fallback, int min, int max, String meaning) {
        String accepts = "a whole number from " + min + " to " + max;
        return new Setting<>(key, String.valueOf(fallback), meaning, accepts, text -> {
            int value = new BigDecimal(text).intValueExact();
            require(value >= min && value <= max);
            return value;
        });
    }

    public static Setting<Double> number(String key, double fallback, double min, double max, String meaning) {
        String accepts = "a number from " + plain(min) + " to " + plain(max);
        return new Setting<>(key, plain(fallback), meaning, accepts, text -> {
            double value = Double.parseDouble(text);
            require(value >= min && value <= max);
            return value;
        });
    }

    public static Setting<Duration> duration(String key, String fallback, String min, String max, String meaning) {
        return new Setting<>(key, fallback, meaning, "a duration from " + min + " to " + max, text -> {
            Duration value = Durations.parse(text);
            require(value.compareTo(Durations.parse(min)) >= 0 && value.compareTo(Durations.parse(max)) <= 0);
            return value;
        });
    }

    private static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    private static void require(boolean acceptable) {
        if (!acceptable) {
            throw new IllegalArgumentException();
        }
    }
}
