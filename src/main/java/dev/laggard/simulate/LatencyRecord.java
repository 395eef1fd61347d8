package dev.laggard.simulate;

import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Timing;

/**
 * A COLL or P2P line. Times are epoch microseconds by the node's clock.
 *
 * @param proxies how many sending proxy operations it lists
 * @param start theirs, or else {@code childStart}
 * @param end for a reclaimed record, when it was reclaimed
 */
record LatencyRecord(Call call, long seq, Timing timing, int proxies, long ts, long childStart, long start, long end) {

    static LatencyRecord reclaimed(Call call, long seq, long ts, long end) {
        return new LatencyRecord(call, seq, Timing.RECLAIMED, 0, ts, ts, ts, end);
    }

    /** As it is written when its communicator closes. */
    LatencyRecord closedAt(long time) {
        return end <= time ? this : reclaimed(call, seq, ts, Math.max(ts, time));
    }

    void addTo(Operations operations) {
        long seqOrPeer = call.name().isPointToPoint() ? call.peer() : seq;
        Member member = call.member();
        operations.add(member.comm(), member.rank(), call.name(), seqOrPeer, call.bytes(), timing, ts, start, end);
    }

    /** Keys are sorted, as CoMMA writes them. */
    Text writeTo(Text line, long pid) {
        boolean collective = !call.name().isPointToPoint();
        boolean timed = timing != Timing.RECLAIMED;
        if (collective) {
            line.add("{\"algo\":\"").add(call.algorithm().label());
            line.add("\",\"args\":{\"size\":").add(call.bytes()).add("},\"cat\":\"COLL\"");
        } else {
            line.add("{\"args\":{\"size\":").add(call.bytes()).add("},\"cat\":\"P2P\"");
        }
        if (timed) {
            line.add(",\"child_dur\":").add(end - childStart);
            line.add(",\"child_start_ts\":").add(childStart);
        }
        line.add(",\"comm_hash\":\"").add(call.member().commText());
        line.add("\",\"dur\":").add(timed ? end - ts : 0);
        if (collective) {
            boolean large = call.sentBytes() > Reporting.SMALL_BYTES;
            line.add(large ? ",\"n_max_channel\":8,\"name\":\"" : ",\"n_max_channel\":1,\"name\":\"");
            line.add(call.name().label());
            line.add(large ? "\",\"ph\":\"X\",\"proto\":\"SIMPLE\"" : "\",\"ph\":\"X\",\"proto\":\"LL\"");
        } else {
            line.add(",\"name\":\"").add(call.name().label());
            line.add("\",\"peer\":").add(call.peer()).add(",\"ph\":\"X\"");
        }
        for (int channel = 0; channel < proxies; channel++) {
            writeProxy(line.add(channel == 0 ? ",\"proxyops\":[" : ","), channel, pid);
        }
        line.add(proxies > 0 ? "],\"rank\":" : ",\"rank\":").add(call.member().rank());
        line.add(timed ? "" : ",\"reclaimed\":true");
        if (collective) {
            line.add(",\"seq_num\":").add(seq);
        }
        if (!timed) {
            line.add(",\"timeout_dur\":").add(end - ts);
        }
        return line.add(",\"ts\":").add(ts).add("}\n");
    }

    private void writeProxy(Text line, int channel, long pid) {
        line.add("{\"cat\":\"PROXY\",\"channel_id\":").add(channel);
        line.add(",\"chunk_size\":").add(Call.CHUNK_BYTES);
        line.add(",\"dur\":").add(end - start);
        line.add(",\"is_send\":true,\"n_steps\":").add((call.steps() + proxies - 1) / proxies);
        line.add(",\"name\":\"ProxyOp\",\"parent\":\"<ncclop ").add(seq);
        line.add(">\",\"peer\":").add(call.peer());
        line.add(",\"ph\":\"X\",\"pid\":").add(pid);
        line.add(",\"rank\":").add(call.member().rank());
        line.add(",\"ts\":").add(start).add("}");
    }
}
