/** Wording and evidence that findings of several kinds share. */
package dev.laggard.judge.internal.explain;
