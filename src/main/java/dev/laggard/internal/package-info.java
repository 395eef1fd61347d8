/** Plumbing that several packages share. Nothing here is a public interface. */
package dev.laggard.internal;
