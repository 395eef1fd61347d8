/** Entries read back, for the packages that show them. Nothing here is a public interface. */
package dev.laggard.entry.internal;
