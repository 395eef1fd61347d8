/** Holds this code to what earlier releases offered and stored. docs/releasing.md says how a release is recorded. */
package dev.laggard.release;
