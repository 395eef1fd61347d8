package dev.laggard.simulate;

import dev.laggard.telemetry.OperationName;
import dev.laggard.telemetry.Timing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** What CoMMA makes of one process's calls: which it records, how it times them, and when they reach the disk. */
final class LatencyFile {
    private static final int BUFFER_BYTES = 8_192;
    /** The agent sends what is new in a file in pieces of at most 768 KiB. */
    private static final int MAX_MESSAGE_BYTES = 768 * 1_024;

    private static final long COMPLETION_DELAY_MICROS = 2_000_000;
    private static final long RECLAIM_MICROS = 10_000_000;
    private static final double RECEIVE_SAMPLE_RATE = 0.1;
    /** Of a large call's channels, this many leave the node through one rank's NIC. Each has a proxy operation. */
    private static final int CHANNELS_PER_NIC = 2;

    private final Reporting reporting;
    private final Machine machine;
    private final Delivery.File file;
    private final Noise noise;
    /** By group: first for its collectives, then for the receives from each peer. */
    private final double[][] connectionFree = new double[Group.COUNT][1];

    private final Deque<LatencyRecord> timed = new ArrayDeque<>();
    private final Deque<LatencyRecord> reclaimed = new ArrayDeque<>();
    /** Written and not yet sent. The first {@code onDisk} have left the buffer. */
    private final List<LatencyRecord> unsent = new ArrayList<>();

    private int onDisk;
    private int diskBytes;
    private int bufferBytes;

    LatencyFile(Reporting reporting, Machine machine, Delivery.File file, Noise noise) {
        this.reporting = reporting;
        this.machine = machine;
        this.file = file;
        this.noise = noise;
    }

    void add(Call call, long seq) {
        double childStart = childStart(call);
        if (call.name() == OperationName.RECV && !reporting.detailed() && noise.uniform() >= RECEIVE_SAMPLE_RATE) {
            return;
        }
        long ts = machine.clock(call.enqueued());
        boolean inTime = (call.end() - call.enqueued()) * 1e6 < RECLAIM_MICROS;
        if (inTime && (reporting.detailed() || reporting.timesTransfer(call))) {
            int proxies = proxies(call);
            long child = machine.clock(childStart);
            long start = proxies > 0 ? machine.clock(call.firstSend()) : child;
            Timing timing = timing(call.algorithm(), proxies > 0);
            timed.add(new LatencyRecord(call, seq, timing, proxies, ts, child, start, machine.clock(call.end())));
        } else {
            reclaimed.add(LatencyRecord.reclaimed(call, seq, ts, ts + RECLAIM_MICROS + (noise.bits() >>> 53)));
        }
    }

    private static Timing timing(Algorithm algorithm, boolean showsFirstSend) {
        if (showsFirstSend) {
            return algorithm == Algorithm.RING ? Timing.PROXY : Timing.NODE_PROXY;
        }
        return algorithm == Algorithm.NVLS_TREE ? Timing.NVLS_CHILD : Timing.CHILD;
    }

    private int proxies(Call call) {
        if (!reporting.showsFirstSend(call)) {
            return 0;
        }
        return reporting.full() && call.sentBytes() > Reporting.SMALL_BYTES ? CHANNELS_PER_NIC : 1;
    }

    /** The proxy posts a network receive as soon as its connection is free, whatever the GPU is doing. */
    private double childStart(Call call) {
        if (call.route() == Call.Route.LOCAL || call.name() == OperationName.SEND) {
            return call.reached();
        }
        int group = call.member().group().index();
        int connection = call.name() == OperationName.RECV ? call.peer() + 1 : 0;
        if (connection >= connectionFree[group].length) {
            connectionFree[group] = Arrays.copyOf(connectionFree[group], connection + 1);
        }
        double posted = Timeline.later(call.enqueued() + 25e-6, connectionFree[group][connection]);
        connectionFree[group][connection] = call.end();
        return Math.min(posted, call.reached());
    }

    /** Gives what has reached the disk by this time. Closing the last communicator writes all that is held back. */
    void read(double time, boolean closes, long arrival, Consumer<Delivery> out) {
        long now = machine.clock(time);
        while (true) {
            long nextTimed = timed.isEmpty() ? Long.MAX_VALUE : written(timed.getFirst());
            long nextReclaimed =
                    reclaimed.isEmpty() ? Long.MAX_VALUE : reclaimed.getFirst().end();
            if (Math.min(nextTimed, nextReclaimed) > now) {
                break;
            }
            write(nextTimed <= nextReclaimed ? timed.removeFirst() : reclaimed.removeFirst(), arrival, out);
        }
        if (closes) {
            timed.forEach(record -> write(record.closedAt(now), arrival, out));
            reclaimed.forEach(record -> write(record.closedAt(now), arrival, out));
            flush();
        }
        send(arrival, out);
    }

    private static long written(LatencyRecord record) {
        return Math.min(record.end() + COMPLETION_DELAY_MICROS, record.ts() + RECLAIM_MICROS);
    }

    /** The first half of the first line that is not on the disk, or nothing. */
    String tornLine() {
        StringBuilder line = new StringBuilder();
        if (!unsent.isEmpty()) {
            unsent.get(0).writeTo(Text.into(line), file.source.pid());
        }
        return line.substring(0, line.length() / 2);
    }

    private void write(LatencyRecord record, long arrival, Consumer<Delivery> out) {
        int length = record.writeTo(Text.measured(), file.source.pid()).length();
        if (bufferBytes + length > BUFFER_BYTES) {
            flush();
            if (diskBytes + BUFFER_BYTES > MAX_MESSAGE_BYTES) {
                send(arrival, out);
            }
        }
        unsent.add(record);
        bufferBytes += length;
    }

    private void flush() {
        onDisk = unsent.size();
        diskBytes += bufferBytes;
        bufferBytes = 0;
    }

    private void send(long arrival, Consumer<Delivery> out) {
        if (onDisk > 0) {
            List<LatencyRecord> records = unsent.subList(0, onDisk);
            out.accept(file.append(new ArrayList<>(records), diskBytes, arrival));
            records.clear();
            onDisk = 0;
            diskBytes = 0;
        }
    }
}
