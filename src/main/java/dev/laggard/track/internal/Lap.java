package dev.laggard.track.internal;

/**
 * One or more whole steps, timed by a call that recurs in each.
 *
 * @param kind stands for the call's name and size; laps of different kinds cannot be compared
 * @param calls how many times the call was made
 */
public record Lap(long kind, long endTs, long micros, long calls) {}
