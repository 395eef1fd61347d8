package dev.laggard.settings;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** The detector's settings, with overrides by workload and by job. Every rule that matches applies, later ones last. */
public record WorkloadSettings(Settings base, List<Rule> rules) implements Serializable {
    public static final WorkloadSettings DEFAULTS = of(Settings.DEFAULTS);

    /** The labels of a job that an override can match. */
    public static final List<String> JOB_LABELS = List.of("job_name", "user", "partition");

    /**
     * @param pattern a whole workload name, in which {@code *} stands for any text and {@code ?} for one character
     * @param job such patterns by job label; each label must match one of its own
     */
    public record Rule(String pattern, Settings settings, Map<String, List<String>> job) implements Serializable {
        public Rule(String pattern, Settings settings) {
            this(pattern, settings, Map.of());
        }

        boolean matches(String workload, Map<String, String> labels) {
            return matches(pattern, workload)
                    && job.entrySet().stream()
                            .allMatch(wanted -> labels.containsKey(wanted.getKey())
                                    && wanted.getValue().stream()
                                            .anyMatch(each -> matches(each, labels.getOrDefault(wanted.getKey(), ""))));
        }

        /** Not {@code FilenameUtils.wildcardMatch}, with which {@code *?} does not match {@code ab}. */
        private static boolean matches(String pattern, String name) {
            int at = 0;
            int star = -1;
            int resume = 0;
            for (int i = 0; i < name.length(); ) {
                boolean more = at < pattern.length();
                if (more && pattern.charAt(at) == '*') {
                    star = at++;
                    resume = i;
                } else if (more && (pattern.charAt(at) == '?' || pattern.charAt(at) == name.charAt(i))) {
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
        return forJob(workload, Map.of());
    }

    public Settings forJob(String workload, Map<String, String> labels) {
        Settings settings = base;
        for (Rule rule : rules) {
            if (rule.matches(workload, labels)) {
                settings = settings.overriddenBy(rule.settings());
            }
        }
        return settings;
    }
}
