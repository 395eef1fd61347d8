package dev.laggard.job.state;

import dev.laggard.telemetry.Source;
import dev.laggard.track.CommunicatorActivity;
import dev.laggard.track.Digest;
import dev.laggard.track.Mark;
import dev.laggard.track.ProcessDigest;
import dev.laggard.track.Usage;
import dev.laggard.track.internal.Timings;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * Hand-written, because every process sends a digest about once a second. Version 1 had marks where version 2 has
 * timings, and shorter usages.
 */
public final class DigestCodec implements Codec<Digest> {
    @Override
    public Class<Digest> type() {
        return Digest.class;
    }

    @Override
    public int version() {
        return 2;
    }

    @Override
    public boolean isImmutable() {
        return true;
    }

    @Override
    public void write(Digest digest, DataOutput out) throws IOException {
        Wire.writeText(digest.workload(), out);
        Wire.writeText(digest.instance(), out);
        out.writeLong(digest.time());
        Wire.writeTally(digest.tally(), out);
        Wire.writeText(digest.rejection(), out);
        out.writeBoolean(digest.endsWorkload());
        Wire.writeList(digest.processes(), DigestCodec::writeProcess, out);
    }

    @Override
    public Digest read(DataInput in, int version) throws IOException {
        return new Digest(
                Wire.readText(in),
                Wire.readText(in),
                in.readLong(),
                Wire.readTally(in),
                Wire.readText(in),
                in.readBoolean(),
                Wire.readList(from -> readProcess(from, version), in));
    }

    private static void writeProcess(ProcessDigest process, DataOutput out) throws IOException {
        Wire.writeText(process.scope(), out);
        out.writeLong(process.pid());
        Source description = process.description();
        out.writeBoolean(description != null);
        if (description != null) {
            Wire.writeSource(description, out);
        }
        Wire.writeList(process.signals(), SignalWire::write, out);
        ProcessDigest.Activity activity = process.activity();
        out.writeBoolean(activity != null);
        if (activity != null) {
            out.writeLong(activity.latest());
            out.writeLong(activity.stepMicros());
            out.writeBoolean(activity.reclaims());
            out.writeBoolean(activity.flushed());
            Wire.writeList(activity.communicators(), DigestCodec::writeCommunicator, out);
        }
        Wire.writeList(process.usages(), DigestCodec::writeUsage, out);
        out.writeLong(process.clockOffset());
        TimingsWire.write(process.timings(), out);
    }

    private static ProcessDigest readProcess(DataInput in, int version) throws IOException {
        return new ProcessDigest(
                Wire.readText(in),
                in.readLong(),
                in.readBoolean() ? Wire.readSource(in) : null,
                Wire.readList(SignalWire::read, in),
                in.readBoolean() ? readActivity(in, version) : null,
                Wire.readList(from -> readUsage(from, version), in),
                version == 1 ? Wire.readList(DigestCodec::readMark, in) : List.of(),
                version == 1 ? ProcessDigest.UNKNOWN_OFFSET : in.readLong(),
                version == 1 ? Timings.NONE : TimingsWire.read(in));
    }

    private static ProcessDigest.Activity readActivity(DataInput in, int version) throws IOException {
        return new ProcessDigest.Activity(
                in.readLong(),
                in.readLong(),
                in.readBoolean(),
                in.readBoolean(),
                version == 1 ? List.of() : Wire.readList(DigestCodec::readCommunicator, in));
    }

    private static void writeCommunicator(CommunicatorActivity activity, DataOutput out) throws IOException {
        out.writeLong(activity.comm());
        out.writeLong(activity.latest());
        Wire.writeMap(activity.recorded(), Wire::writeText, Wire::writeLong, out);
        out.writeBoolean(activity.carriesData());
        out.writeBoolean(activity.anyTimed());
        Wire.writeText(activity.lastCall().name(), out);
    }

    private static CommunicatorActivity readCommunicator(DataInput in) throws IOException {
        return new CommunicatorActivity(
                in.readLong(),
                in.readLong(),
                Wire.readMap(Wire::readText, DataInput::readLong, in),
                in.readBoolean(),
                in.readBoolean(),
                CommunicatorActivity.LastCall.valueOf(Wire.readText(in)));
    }

    private static void writeUsage(Usage usage, DataOutput out) throws IOException {
        out.writeLong(usage.comm());
        out.writeInt(usage.rank());
        out.writeLong(usage.timed());
        out.writeLong(usage.proxied());
        out.writeLong(usage.untimed());
        out.writeLong(usage.sends());
        out.writeLong(usage.timedReceives());
        Wire.writeList(usage.sendPeers(), Wire::writeInt, out);
        out.writeLong(usage.nodeProxied());
        out.writeLong(usage.nvlsSkipped());
        out.writeLong(usage.untimedSends());
        out.writeLong(usage.oneWaySends());
    }

    private static Usage readUsage(DataInput in, int version) throws IOException {
        return new Usage(
                in.readLong(),
                in.readInt(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                Wire.readList(DataInput::readInt, in),
                version == 1 ? 0 : in.readLong(),
                version == 1 ? 0 : in.readLong(),
                version == 1 ? 0 : in.readLong(),
                version == 1 ? 0 : in.readLong());
    }

    private static Mark readMark(DataInput in) throws IOException {
        return new Mark(
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong());
    }
}
