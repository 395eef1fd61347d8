package dev.laggard.simulate;

import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The HEARTBEAT and LINK lines of one process. It is told of calls ahead of time, and holds lines until they are due. */
final class Tap {
    private static final double LINK_SECONDS = 10;
    /** However few its bytes, a network step takes this long. */
    private static final double MIN_STEP_SECONDS = 8e-6;
    /** An old NCCL leaves rebuilt communicators listed for good. Memory must not grow, so the oldest are dropped. */
    private static final int MAX_LISTED = 256;

    private final Reporting reporting;
    /** Sockets accept every send at once, so no time is counted as waiting for the receiver. */
    private final boolean sockets;

    private final Machine machine;
    private final List<Counters> listed = new ArrayList<>();
    private final List<Heartbeat.Closed> closed = new ArrayList<>();
    private final @Nullable Counters[] present = new Counters[Group.COUNT];
    private final List<Traffic> links = new ArrayList<>();
    /** The same, by group and peer. */
    private final @Nullable Traffic[][] linksByPeer = new Traffic[Group.COUNT][0];

    private final Queue<Line> written =
            new PriorityQueue<>(Comparator.comparingLong(line -> line.signal().ts()));
    private double firstEnd = Double.POSITIVE_INFINITY;
    private double nextHeartbeat;
    private double nextLinks;

    private static final class Traffic {
        final Member member;
        final int peer;
        long steps;
        long bytes;
        double wire;
        double wait;

        Traffic(Member member, int peer) {
            this.member = member;
            this.peer = peer;
        }
    }

    Tap(Reporting reporting, boolean sockets, Machine machine, Source source, double start, Noise noise) {
        this.reporting = reporting;
        this.sockets = sockets;
        this.machine = machine;
        written.add(Line.announcement(source, machine.clock(start + 0.5)));
        nextHeartbeat = start + 1 + noise.uniform() * reporting.heartbeatSeconds();
        nextLinks = start + LINK_SECONDS + noise.uniform();
    }

    void add(Call call, long seq) {
        beatUntil(call.enqueued());
        firstEnd = Math.min(firstEnd, call.end());
        if (!call.name().isPointToPoint()) {
            counters(call.member()).enqueue(call.name(), seq);
        } else if (reporting.full() || call.member().group() != Group.PIPELINE) {
            // It is listed even with no counter to show. A pipeline's has a collective in every step anyway.
            counters(call.member());
        }
        if (reporting.full() && call.sendsOverNetwork() && call.route() != Call.Route.RELAYED) {
            counters(call.member()).countBytes(call);
        }
        if (reporting.showsSteps(call) && Double.isFinite(call.end())) {
            sumLinksUntil(call.end());
            Traffic traffic = traffic(call);
            double wire = Timeline.later(call.wireSeconds(), MIN_STEP_SECONDS);
            traffic.steps += call.steps();
            traffic.bytes += call.sentBytes();
            traffic.wire += wire;
            traffic.wait += sockets ? 0 : Timeline.later(0, call.end() - call.firstSend() - wire);
        }
    }

    private Counters counters(Member member) {
        Counters old = present[member.group().index()];
        if (old != null && old.member.comm() == member.comm()) {
            return old;
        }
        if (old != null && reporting.reportsCloses()) {
            listed.remove(old);
            closed.add(old.closed());
        }
        if (listed.size() == MAX_LISTED) {
            listed.removeIf(counters -> !Arrays.asList(present).contains(counters));
        }
        Counters counters = new Counters(member);
        present[member.group().index()] = counters;
        listed.add(counters);
        return counters;
    }

    private Traffic traffic(Call call) {
        int group = call.member().group().index();
        // A collective has few peers, perhaps with high numbers, so only sends are worth an index.
        int slot = call.name().isPointToPoint() ? call.peer() + 1 : 0;
        if (slot >= linksByPeer[group].length) {
            linksByPeer[group] = Arrays.copyOf(linksByPeer[group], slot + 1);
        }
        Traffic traffic = linksByPeer[group][slot];
        if (traffic == null || !carries(traffic, call)) {
            traffic = findOrAdd(call);
            linksByPeer[group][slot] = traffic;
        }
        return traffic;
    }

    private Traffic findOrAdd(Call call) {
        for (Traffic traffic : links) {
            if (carries(traffic, call)) {
                return traffic;
            }
        }
        links.add(new Traffic(call.member(), call.peer()));
        return links.get(links.size() - 1);
    }

    private static boolean carries(Traffic traffic, Call call) {
        return traffic.peer == call.peer()
                && traffic.member.comm() == call.member().comm();
    }

    /** Takes the lines written up to this time. Closing the last communicator adds a heartbeat, off the schedule. */
    List<Line> linesUntil(double time, boolean closes) {
        beatUntil(time);
        sumLinksUntil(time);
        long now = machine.clock(time);
        List<Line> lines = new ArrayList<>();
        while (!written.isEmpty() && written.element().signal().ts() <= now) {
            lines.add(written.remove());
        }
        if (closes) {
            if (reporting.reportsCloses()) {
                listed.forEach(counters -> closed.add(counters.closed()));
                listed.clear();
            }
            lines.add(heartbeat(time));
        }
        return lines;
    }

    private void beatUntil(double time) {
        for (; nextHeartbeat <= time; nextHeartbeat += reporting.heartbeatSeconds()) {
            if (nextHeartbeat > firstEnd) {
                written.add(heartbeat(nextHeartbeat));
            }
        }
    }

    private Line heartbeat(double time) {
        List<Heartbeat.Active> active = new ArrayList<>(listed.size());
        listed.forEach(counters -> active.add(counters.at(time)));
        Heartbeat heartbeat = new Heartbeat(machine.clock(time), active, List.copyOf(closed), true);
        closed.clear();
        return reporting.jsonHeartbeats() ? HeartbeatLine.json(heartbeat) : HeartbeatLine.protobuf(heartbeat);
    }

    private void sumLinksUntil(double time) {
        for (; nextLinks <= time; nextLinks += LINK_SECONDS) {
            for (Traffic traffic : links) {
                Link link = new Link(
                        machine.clock(nextLinks),
                        Math.round(LINK_SECONDS * 1e6),
                        Link.Form.WINDOW,
                        traffic.member.comm(),
                        traffic.member.rank(),
                        traffic.peer,
                        traffic.steps,
                        traffic.bytes,
                        Math.round(traffic.wire * 1e6),
                        Math.round(traffic.wait * 1e6));
                written.add(Line.link(link, traffic.member.commText()));
            }
            links.clear();
            for (@Nullable Traffic[] group : linksByPeer) {
                Arrays.fill(group, null);
            }
        }
    }
}
