/** Helpers for telemetry that other packages share. Nothing here is promised to users. */
package dev.laggard.telemetry.internal;
