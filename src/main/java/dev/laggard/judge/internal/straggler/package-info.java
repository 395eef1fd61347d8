/** Decides which nodes slow a job, and what that costs. Start at {@code StragglerJudge}. */
package dev.laggard.judge.internal.straggler;
