/** Decides whether a job has crashed, stalled or vanished, and who is at fault. Start at {@code HangJudge}. */
package dev.laggard.judge.internal.hang;
