package dev.laggard.capture;

import dev.laggard.telemetry.Source;

/**
 * The lines of one process or node, not yet given a place.
 *
 * @param declared what the lines and the file's name say of whose they are, with {@link Sample#UNDECLARED} for the rest
 * @param part it was split from a larger file, so its lines no longer say whose they are
 */
record SampledFile(TextFile found, Sample sample, Source declared, boolean part) {}
