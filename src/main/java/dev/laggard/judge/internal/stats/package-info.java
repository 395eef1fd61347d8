/** Statistics and small algorithms that know nothing of jobs. */
package dev.laggard.judge.internal.stats;
