/** Findings as Cloud Logging entries, in the shape that schemas/entry.schema.json gives. */
package dev.laggard.entry;
