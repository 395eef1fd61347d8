/**
 * The {@code kafka} types of a job file: sources of telemetry and of entries, sinks for entries and for dead letters.
 * Checkpoints may name the codecs nested in these classes, so those cannot move.
 */
package dev.laggard.job.connect.kafka;
