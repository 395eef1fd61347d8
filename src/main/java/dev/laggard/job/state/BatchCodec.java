package dev.laggard.job.state;

import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Operations;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Hand-written, because every operation crosses the shuffle in a batch. */
public final class BatchCodec implements Codec<Batch> {
    @Override
    public Class<Batch> type() {
        return Batch.class;
    }

    @Override
    public int version() {
        return 2;
    }

    @Override
    public void write(Batch batch, DataOutput out) throws IOException {
        Wire.writeSource(batch.source(), out);
        out.writeLong(batch.arrival());
        Wire.writeText(batch.position().fileId(), out);
        out.writeLong(batch.position().offset());
        out.writeLong(batch.position().length());
        batch.operations().write(out);
        Wire.writeList(batch.signals(), SignalWire::write, out);
        Wire.writeTally(batch.tally(), out);
        Wire.writeText(batch.rejection(), out);
        out.writeBoolean(batch.endsWorkload());
    }

    @Override
    public Batch read(DataInput in, int version) throws IOException {
        return new Batch(
                Wire.readSource(in),
                in.readLong(),
                new Batch.Position(Wire.readText(in), in.readLong(), in.readLong()),
                Operations.read(in),
                Wire.readList(SignalWire::read, in),
                Wire.readTally(in),
                Wire.readText(in),
                in.readBoolean());
    }

    @Override
    public boolean isImmutable() {
        return true;
    }
}
