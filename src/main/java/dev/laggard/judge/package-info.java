/**
 * Turns digests and the time into findings, in plain Java. Start at {@link dev.laggard.judge.WorkloadJudge#tick}.
 *
 * <p>The packages under {@code internal} depend downwards only:
 *
 * <pre>
 * ingest   hang   straggler   health    rules, which keep no state; none uses another
 * explain                               wording that they share
 * model                                 the stored facts, which decide no finding
 * incident   stats                      know nothing of jobs
 * </pre>
 */
package dev.laggard.judge;
