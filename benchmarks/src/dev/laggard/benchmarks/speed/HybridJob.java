package dev.laggard.benchmarks.speed;

import static dev.laggard.decode.Samples.proto;

import dev.laggard.benchmarks.speed.StepPlan.Call;
import dev.laggard.benchmarks.speed.StepPlan.Group;
import dev.laggard.benchmarks.speed.StepPlan.Kind;
import dev.laggard.telemetry.OperationName;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Timing;
import dev.laggard.telemetry.internal.SummaryLine;
import dev.laggard.track.NodeTracker;
import dev.laggard.track.internal.Summarizer;
import java.util.ArrayList;
import java.util.List;

/**
 * The load of a real job under CoMMA's full settings: each rank follows a {@link StepPlan} in three communicators, with
 * noise of its own, and each call that crosses nodes lists eight proxy operations.
 *
 * <p>Its summaries are made by the agent's fold, straight from the calls. Writing and parsing the text between would take
 * hours for the largest jobs.
 */
public final class HybridJob extends Load {
    static final int USUAL_RATE = 250;

    private static final int CHANNELS = 4;
    private static final long CPU_AHEAD = 20_000;
    private static final long STEP_JITTER = 20_000;
    private static final ThreadLocal<Operations> CALLS = ThreadLocal.withInitial(Operations::new);

    private final StepPlan plan;
    private final Summarizer[] summarizers;
    private final long[] played;

    HybridJob(int ranks, long start, int callsPerSecond, boolean summarized) {
        super(ranks, start);
        plan = new StepPlan(callsPerSecond);
        summarizers = new Summarizer[summarized ? ranks : 0];
        for (int rank = 0; rank < summarizers.length; rank++) {
            summarizers[rank] = NodeTracker.summarizer(mix(rank, 0) >>> 31);
        }
        played = new long[ranks];
    }

    /** A job whose first ranks' files are wanted, by {@link #records}. */
    public static HybridJob ofRecords(int callsPerSecond) {
        return new HybridJob(1_024, START, callsPerSecond, false);
    }

    @Override
    boolean isSummarized() {
        return summarizers.length > 0;
    }

    @Override
    public String records(int rank, int second) {
        Operations calls = callsEndingBefore(rank, start + (second - WRITE_DELAY_SECONDS) * SECOND);
        count(rank, calls.size());
        if (calls.size() == 0) {
            return "";
        }
        if (isSummarized()) {
            long written = calls.end(calls.size() - 1) + WRITE_DELAY_SECONDS * SECOND;
            return SummaryLine.of(summarizers[rank].summarize(written, calls, List.of(), 0));
        }
        StringBuilder lines = new StringBuilder(800 * calls.size());
        for (int i = 0; i < calls.size(); i++) {
            write(calls, i, rank, lines);
        }
        return lines.toString();
    }

    private Operations callsEndingBefore(int rank, long until) {
        Operations calls = CALLS.get();
        calls.clear();
        List<Call> own = plan.callsOf(kindOf(rank));
        int spread = Math.max(8, plan.unit() / 8);
        for (; ; played[rank]++) {
            long step = played[rank] / own.size();
            Call call = own.get((int) (played[rank] % own.size()));
            long origin = start + step * StepPlan.MICROS + noise(0, step, (int) STEP_JITTER);
            if (origin + call.end() >= until) {
                return calls;
            }
            long bits = mix(rank, played[rank]);
            long arrival = origin + call.start() + (bits & 0xffff) % spread;
            calls.add(
                    comm(call.group(), rank),
                    rankIn(call.group(), rank),
                    call.name(),
                    step * plan.callsAStep(call.group(), call.name()) + call.number(),
                    call.bytes(),
                    call.group() == Group.TENSOR ? Timing.CHILD : Timing.PROXY,
                    origin + call.start() - CPU_AHEAD - (bits >>> 16 & 0xff),
                    arrival,
                    origin + call.end() + (bits >>> 24 & 0xffff) % spread);
        }
    }

    private Kind kindOf(int rank) {
        if (rank == culpritRank()) {
            return Kind.SLOW;
        }
        return rank / GPUS_PER_NODE == culpritRank() / GPUS_PER_NODE ? Kind.BESIDE_SLOW : Kind.HEALTHY;
    }

    private static long comm(Group group, int rank) {
        return switch (group) {
            case TENSOR -> mix(1, rank / GPUS_PER_NODE);
            case DATA -> mix(2, rank % GPUS_PER_NODE);
            case WORLD -> mix(3, 0);
        };
    }

    private static int rankIn(Group group, int rank) {
        return switch (group) {
            case TENSOR -> rank % GPUS_PER_NODE;
            case DATA -> rank / GPUS_PER_NODE;
            case WORLD -> rank;
        };
    }

    private void write(Operations calls, int i, int rank, StringBuilder line) {
        line.append("{\"algo\":\"ring\",\"args\":{\"size\":").append(calls.bytes(i));
        line.append("},\"cat\":\"COLL\",\"child_dur\":").append(calls.end(i) - calls.start(i));
        line.append(",\"child_start_ts\":").append(calls.start(i));
        line.append(",\"comm_hash\":\"").append(hex(calls.comm(i)));
        line.append("\",\"dur\":").append(calls.end(i) - calls.enqueued(i));
        line.append(",\"n_max_channel\":" + CHANNELS + ",\"name\":\"")
                .append(calls.name(i).label());
        line.append("\",\"ph\":\"X\",\"proto\":\"SIMPLE\"");
        if (calls.timing(i) == Timing.PROXY) {
            for (int proxy = 0; proxy < 2 * CHANNELS; proxy++) {
                writeProxy(calls, i, proxy, rank, line.append(proxy == 0 ? ",\"proxyops\":[" : ","));
            }
            line.append(']');
        }
        line.append(",\"rank\":").append(calls.rank(i));
        line.append(",\"seq_num\":").append(calls.seqOrPeer(i));
        line.append(",\"ts\":").append(calls.enqueued(i)).append("}\n");
    }

    private void writeProxy(Operations calls, int i, int proxy, int rank, StringBuilder line) {
        boolean sends = proxy % 2 == 0;
        long ts = calls.start(i) + (proxy == 0 ? 0 : noise(proxy, calls.start(i), 16));
        line.append("{\"cat\":\"PROXY\",\"channel_id\":").append(proxy / 2);
        line.append(",\"chunk_size\":524288,\"dur\":").append(Math.max(0, calls.end(i) - ts - noise(proxy, ts, 16)));
        line.append(",\"is_send\":").append(sends);
        line.append(",\"n_steps\":").append(2 * (nodes() - 1));
        line.append(",\"name\":\"ProxyOp\",\"parent\":\"<ncclop ").append(calls.seqOrPeer(i));
        line.append(">\",\"peer\":").append(Math.floorMod(calls.rank(i) + (sends ? 1 : -1), nodes()));
        line.append(",\"ph\":\"X\",\"pid\":").append(pid(rank));
        line.append(",\"rank\":").append(calls.rank(i));
        line.append(",\"ts\":").append(ts).append('}');
    }

    @Override
    Object[] communicators(int rank, long now) {
        List<Object> fields = new ArrayList<>();
        for (Group group : Group.values()) {
            List<Object> active = new ArrayList<>(List.of(1, comm(group, rank), 2, (long) rankIn(group, rank)));
            for (OperationName name : OperationName.values()) {
                long seq = (now - start) * plan.callsAStep(group, name) / StepPlan.MICROS;
                if (seq > 0) {
                    active.addAll(List.of(3, proto(1, name.label(), 2, seq)));
                }
            }
            fields.addAll(List.of(1, proto(active.toArray())));
        }
        return fields.toArray();
    }

    @Override
    String links(int rank, long now) {
        int node = rank / GPUS_PER_NODE;
        return link(comm(Group.DATA, rank), node, (node + 1) % nodes(), now);
    }
}
