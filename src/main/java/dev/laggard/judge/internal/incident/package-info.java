/** The life of an incident: a rule's verdict gets an id, is written when it changes, and is cleared. */
package dev.laggard.judge.internal.incident;
