package dev.laggard.settings;

import java.io.Serializable;
import java.util.List;

/** The detector's settings, with overrides by workload. Every rule that matches applies, later ones last. */
public record WorkloadSettings(Settings base, List<Rule> rules) implements Serializable {
    public static final WorkloadSettings DEFAULTS = of(Settings.DEFAULTS);

    /** @param pattern a whole workload name, in which {@code *} stands for any text and {@code ?} for one character */
    public record Rule(String pattern, Settings settings) implements Serializable {
        /** Not {@code FilenameUtils.wildcardMatch}, with which {@code *?} does not match {@code ab}. */
        boolean matches(String workload) {
            int at = 0;
            int star = -1;
            int resume = 0;
            for (int i = 0; i < workload.length(); ) {
                boolean more = at < pattern.length();
                if (more && pattern.charAt(at) == '*') {
                    star = at++;
                    resume = i;
                } else if (more && (pattern.charAt(at) == '?' || pattern.charAt(at) == workload.charAt(i))) {
                    at++;
                    i++;
                } else if (star >= 0) {
                    at = star + 1;
                    i = ++resume;
                } else {
                    return false;
                }
            }
            return pattern.substring(at).chars().allMatch(c -> c == '*');
        }
    }

    public static WorkloadSettings of(Settings base) {
        return new WorkloadSettings(base, List.of());
    }

    public Settings forWorkload(String workload) {
        Settings settings = base;
        for (Rule rule : rules) {
            if (rule.matches(workload)) {
                settings = settings.overriddenBy(rule.settings());
            }
        }
        return settings;
    }
}
