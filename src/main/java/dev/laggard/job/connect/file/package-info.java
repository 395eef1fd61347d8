/**
 * Writes entries and dead letters as lines of JSON.
 */
package dev.laggard.job.connect.file;
