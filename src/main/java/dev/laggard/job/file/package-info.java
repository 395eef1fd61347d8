/**
 * Reads and checks job files. An error names the line, the key and what would work.
 */
package dev.laggard.job.file;
