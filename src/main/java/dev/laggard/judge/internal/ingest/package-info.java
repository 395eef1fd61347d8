/** Applies digests to the model, and removes from it what is over. */
package dev.laggard.judge.internal.ingest;
