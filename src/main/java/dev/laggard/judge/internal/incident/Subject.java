package dev.laggard.judge.internal.incident;

import dev.laggard.verdict.Finding;

/**
 * The job that an incident is about.
 *
 * @param id tells apart the incidents that jobs of one workload open in the same second
 */
public record Subject(int id, Finding.Context context, int nodes) {
    /** For an incident of the whole workload. */
    public static final Subject WORKLOAD = new Subject(0, Finding.Context.NONE, 0);
}
