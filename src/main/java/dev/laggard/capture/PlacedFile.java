package dev.laggard.capture;

import dev.laggard.telemetry.Source;
import java.util.Comparator;

/** A file and whose it is. Later lines may say otherwise, unless it is a {@code part} of a larger file. */
record PlacedFile(TextFile found, Sample sample, Source source, boolean part, ReadLog log) {
    /** An order that owes nothing to how the files were named or packed. */
    static final Comparator<PlacedFile> BY_PROCESS = Comparator.comparing((PlacedFile file) -> file.source.workload())
            .thenComparing(file -> file.source.instance())
            .thenComparing(file -> file.source.scope())
            .thenComparingLong(file -> file.source.pid())
            .thenComparing(file -> !file.sample.hasOperations());
}
