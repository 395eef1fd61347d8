package dev.laggard.job;

import dev.laggard.telemetry.Source;
import dev.laggard.telemetry.Tally;
import dev.laggard.telemetry.internal.Footprint;
import dev.laggard.track.Digest;
import dev.laggard.track.ProcessDigest;
import java.util.List;

/** Empties the digests that the judge has no memory for, leaving only their count. */
final class Shedding {
    static final String CAUSE = "the workload sent more at once than the detector's heap holds";

    /** A mark or a usage is a record of about ten numbers. */
    private static final int TOTALS_BYTES = 2 * Footprint.OBJECT;

    private Shedding() {}

    static long footprint(Digest digest) {
        long bytes = 3L * Footprint.OBJECT + digest.rejection().length();
        for (ProcessDigest process : digest.processes()) {
            Source description = process.description();
            bytes += 2L * Footprint.OBJECT
                    + (description == null ? 0 : Footprint.of(description))
                    + Footprint.of(process.signals())
                    + (long) TOTALS_BYTES
                            * (process.marks().size() + process.usages().size());
        }
        return bytes;
    }

    static Digest shed(Digest digest) {
        return new Digest(
                digest.workload(),
                digest.instance(),
                digest.time(),
                new Tally(0, 0, 0, digest.tally().read()),
                digest.instance() + ": " + CAUSE,
                digest.endsWorkload(),
                List.of());
    }

    static boolean wasShed(Digest digest) {
        return digest.processes().isEmpty() && digest.rejection().endsWith(CAUSE);
    }
}
