package dev.laggard.decode;

import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Fact;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Operations;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Source;
import dev.laggard.telemetry.Tally;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One {@code ResourceMetrics}, which is one export of one process, made into a heartbeat and links. Each data point
 * counts as a record.
 */
final class OtlpExport {
    static final String SEQ_NUM = "nccl.collective.seq_num";
    static final String GAP = "nccl.collective.gap";

    /**
     * A data point of a gauge or a histogram. Times are in nanoseconds.
     *
     * @param value a gauge's value, or a histogram's count
     */
    record Point(Map<String, String> attributes, long start, long time, long value, double sum, boolean isDelta) {
        String text(String name) {
            return attributes.getOrDefault(name, "");
        }

        private String required(String name) {
            if (text(name).isEmpty()) {
                throw Rejection.missing(name);
            }
            return text(name);
        }

        private int rank(String name) {
            return (int) JsonValues.parseNumber(required(name), name, Range.RANK);
        }

        private long micros() {
            return Range.TIME.check("timeUnixNano", Long.divideUnsigned(time, 1_000));
        }
    }

    private record Member(long comm, int rank) {
        static final Comparator<Member> ORDER =
                Comparator.comparing(Member::comm, Long::compareUnsigned).thenComparingInt(Member::rank);
    }

    private final Map<String, String> resource;
    private final TreeMap<Member, Map<String, Long>> enqueued = new TreeMap<>(Member.ORDER);
    private final List<Signal> links = new ArrayList<>();
    private long exportedAt;
    private String hostname = "";
    private String pid = "";
    private long used;
    private long ignored;
    private long rejected;
    private String cause = "";

    OtlpExport(Map<String, String> resource) {
        this.resource = resource;
    }

    static boolean reads(String metric) {
        return metric.equals(SEQ_NUM) || metric.equals(GAP) || isSendLatency(metric);
    }

    private static boolean isSendLatency(String metric) {
        return metric.equals("nccl.net_send.latency") || metric.equals("nccl.net.send.latency");
    }

    void ignore(int points) {
        ignored += points;
    }

    void add(String metric, Point point) {
        try {
            hostname = Identity.first(hostname, point.text("nccl.hostname"));
            pid = Identity.first(pid, point.text("nccl.pid"));
            if (metric.equals(SEQ_NUM)) {
                addSequence(point);
                used++;
            } else if (isSendLatency(metric)
                    && !point.text("nccl.metric.aggregated").equals("true")) {
                links.add(link(point));
                used++;
            } else {
                ignored++;
            }
        } catch (Rejection rejection) {
            reject(metric, rejection);
        }
    }

    void reject(String metric, Rejection rejection) {
        rejected++;
        cause = Identity.first(cause, metric + ": " + rejection.reason());
    }

    private void addSequence(Point point) {
        Member member =
                new Member(Names.hexHash("nccl.comm.hash", point.required("nccl.comm.hash")), point.rank("nccl.rank"));
        String name = Names.operation(point.required("nccl.collective.name"));
        long seq = Range.COUNT.check("the value", point.value());
        exportedAt = Math.max(exportedAt, point.micros());
        if (!enqueued.containsKey(member)) {
            Limits.require(enqueued.size() + 1, Limits.COMMUNICATORS, "communicators");
        }
        Map<String, Long> counts = enqueued.computeIfAbsent(member, unused -> new TreeMap<>());
        Limits.require(counts.size() + 1, Limits.OPERATION_NAMES, "operation names in one communicator");
        counts.put(name, seq);
    }

    private static Link link(Point point) {
        if (!(point.sum() >= 0)) {
            throw Range.COUNT.refuse("sum", Double.toString(point.sum()));
        }
        long end = point.micros();
        long start = point.start() == 0 ? end : Math.min(end, Long.divideUnsigned(point.start(), 1_000));
        return new Link(
                end,
                end - start,
                point.isDelta() ? Link.Form.WINDOW : Link.Form.CUMULATIVE,
                Names.hexHash("nccl.communicator.hash", point.required("nccl.communicator.hash")),
                point.rank("nccl.source.rank"),
                point.rank("nccl.destination.rank"),
                Range.COUNT.check("count", point.value()),
                0,
                Range.TOTAL.check("sum", Math.round(point.sum() / 1_000)));
    }

    /** Why the first rejected point was, or empty. */
    String cause() {
        return cause;
    }

    Batch toBatch(Identity headers, Message message) {
        Source source = headers.toSource();
        List<Signal> signals = new ArrayList<>();
        try {
            if (used > 0) {
                source = source(headers);
                if (!enqueued.isEmpty()) {
                    signals.add(heartbeat());
                }
                signals.addAll(links);
            }
        } catch (Rejection rejection) {
            rejected += used;
            used = 0;
            cause = Identity.first(cause, rejection.reason());
        }
        Tally tally = new Tally(used, ignored, 0, rejected);
        String rejection = cause.isEmpty() ? "" : message.place() + ": " + cause;
        return new Batch(
                source, message.arrival(), Batch.Position.UNKNOWN, new Operations(), signals, tally, rejection, false);
    }

    private Heartbeat heartbeat() {
        List<Heartbeat.Active> active = new ArrayList<>();
        enqueued.forEach((member, counts) -> active.add(Heartbeat.Active.of(member.comm(), member.rank(), counts)));
        return new Heartbeat(exportedAt, active, List.of(), false);
    }

    private Source source(Identity headers) {
        Map<Fact, String> facts = new EnumMap<>(Fact.class);
        for (Fact fact : Fact.values()) {
            Identity.putFact(facts, fact, attribute(fact.field()));
        }
        Identity.putFact(facts, Fact.POD, attribute("k8s.pod.name"));
        Identity.putFact(facts, Fact.NAMESPACE, attribute("k8s.namespace.name"));
        Identity identity = Identity.ofFields(this::field).with(facts, Map.of()).over(headers);
        if (!identity.namesNode()) {
            throw Rejection.missing("nccl.hostname");
        }
        if (identity.pid() == Source.NO_PID && attribute("service.instance.id").isEmpty() && !enqueued.isEmpty()) {
            // Nothing else tells apart the processes of one host.
            Member lowest = enqueued.firstKey();
            identity = identity.withScope("0x" + Long.toHexString(lowest.comm()) + "/" + lowest.rank());
        }
        return identity.toSource();
    }

    /** Laggard's own name for the attribute comes first, then what CoMMA and the Collector's processors call it. */
    private String field(String name) {
        String conventional = switch (name) {
            case "host" -> Identity.first(attribute("k8s.node.name"), hostname);
            case "pid" -> Identity.first(attribute("process.pid"), pid);
            case "scope" -> Identity.first(attribute("service.instance.id"), attribute("k8s.pod.name"));
            default -> "";
        };
        return Identity.first(attribute(name), conventional);
    }

    private String attribute(String name) {
        return resource.getOrDefault(name, "");
    }
}
