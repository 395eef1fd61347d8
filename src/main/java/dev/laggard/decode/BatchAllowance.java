package dev.laggard.decode;

import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Source;
import dev.laggard.telemetry.Tally;
import dev.laggard.telemetry.internal.Footprint;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes on one message's batches until they fill {@link Limits#DECODED_BYTES}, and counts the rest as rejected. Each
 * batch repeats its source, so a small message can decode to a thousand times its size.
 */
final class BatchAllowance implements Consumer<Batch> {
    private static final String CAUSE = "the message decodes to more than " + Limits.mebibytes(Limits.DECODED_BYTES)
            + ", and its later lines are not used; send fewer lines or labels in one message";

    private final Consumer<Batch> out;
    private long bytes;
    private @Nullable Source firstRefused;
    private long refusedRecords;

    BatchAllowance(Consumer<Batch> out) {
        this.out = out;
    }

    @Override
    public void accept(Batch batch) {
        if (firstRefused == null) {
            bytes += Footprint.of(batch);
            if (bytes <= Limits.DECODED_BYTES) {
                out.accept(batch);
                return;
            }
            firstRefused = batch.source();
        }
        refusedRecords += batch.tally().read();
    }

    /** Gives one batch that counts what was refused, if anything was, and returns the cause or empty. */
    String finish(Message message) {
        if (firstRefused == null) {
            return "";
        }
        out.accept(new Batch(
                firstRefused,
                message.arrival(),
                Batch.Position.UNKNOWN,
                new Operations(),
                List.of(),
                new Tally(0, 0, 0, refusedRecords),
                message.place() + ": " + CAUSE,
                false));
        return CAUSE;
    }
}
