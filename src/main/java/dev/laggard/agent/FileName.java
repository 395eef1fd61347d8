package dev.laggard.agent;

import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The name of a file that the agent follows.
 *
 * @param suffix what follows {@code .txt} after a rotation, such as {@code .old}, {@code .1} or {@code -20270115}
 */
record FileName(Lane lane, long pid, String suffix) {
    /** A date or an epoch time has at least this many digits, and a count of rotations fewer. */
    private static final int MIN_DATE_DIGITS = 6;

    /** Dates grow as files get newer, and counts as they get older. The file that is being written comes last. */
    static final Comparator<FileName> OLDEST_FIRST = Comparator.comparing((FileName name) -> !name.rotated())
            .thenComparing(name -> name.isDated() ? name.digits() : "")
            .thenComparing(name -> name.isDated() ? 0 : -Integer.parseInt("0" + name.digits()));

    private static final Pattern NAME = Pattern.compile("(latency|tap)-(\\d{1,9})\\.txt(\\.old|[.-][\\d-]+)?");

    static @Nullable FileName parse(String name) {
        Matcher match = NAME.matcher(name);
        if (!match.matches()) {
            return null;
        }
        Lane lane = match.group(1).equals("tap") ? Lane.SIGNALS : Lane.LATENCY;
        return new FileName(lane, Long.parseLong(match.group(2)), match.group(3) == null ? "" : match.group(3));
    }

    boolean rotated() {
        return !suffix.isEmpty();
    }

    private String digits() {
        return suffix.replaceAll("\\D", "");
    }

    private boolean isDated() {
        return digits().length() >= MIN_DATE_DIGITS;
    }

    String plain() {
        return (lane == Lane.SIGNALS ? "tap-" : "latency-") + pid + ".txt";
    }
}
