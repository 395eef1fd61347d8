package dev.laggard.transport.google;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The messages that were pulled and are not yet acked, by message id. One is held from its pull, covered by the first
 * checkpoint after it is handed over, and may be acked once that or a later checkpoint completes. Acked ids are
 * remembered for a while, to know a redelivery. It is shared by the pulling, renewing and reading threads.
 */
final class Leases {
    static final int SECONDS = 30;

    /** A third of a lease, which leaves time to try again if a renewal fails. */
    private static final long RENEW_AFTER_MILLIS = SECONDS * 1_000L / 3;

    private static final int REMEMBERED = 200_000;
    private static final long NO_CHECKPOINT = Long.MAX_VALUE;

    /** One delivery of a message. */
    record Ticket(String messageId, String ackId) {}

    private static final class Lease {
        String ackId = "";
        long renewAt;
        boolean seen;
        boolean handedOver;
        long checkpoint = NO_CHECKPOINT;
    }

    private final Map<String, Lease> held = new HashMap<>();
    private final Set<String> done = new LinkedHashSet<>();
    private long completed = Long.MIN_VALUE;

    /** A redelivery replaces the ack id, since only the newest is sure to work. */
    synchronized void hold(Ticket ticket) {
        Lease lease = held.computeIfAbsent(ticket.messageId(), id -> new Lease());
        lease.ackId = ticket.ackId();
        lease.renewAt = Long.MIN_VALUE;
    }

    /** Whether this is the first sight of the message. A repeat of one that is done with only waits for its ack. */
    synchronized boolean isNew(String messageId) {
        Lease lease = held.get(messageId);
        if (lease == null || lease.seen) {
            return false;
        }
        lease.seen = true;
        lease.handedOver = done.contains(messageId);
        return !lease.handedOver;
    }

    synchronized void handOver(String messageId) {
        Lease lease = held.get(messageId);
        if (lease != null) {
            lease.handedOver = true;
        }
    }

    /** Returns the ids that this checkpoint covers and that could come again if the job died now. */
    synchronized List<String> checkpoint(long id) {
        List<String> covered = new ArrayList<>();
        held.forEach((messageId, lease) -> {
            if (lease.handedOver) {
                lease.checkpoint = Math.min(lease.checkpoint, id);
                covered.add(messageId);
            }
        });
        return covered;
    }

    synchronized void completed(long id) {
        completed = Math.max(completed, id);
    }

    synchronized void restore(Collection<String> covered) {
        done.addAll(covered);
    }

    synchronized List<Ticket> toAck() {
        return tickets(lease -> lease.checkpoint <= completed);
    }

    synchronized void acked(List<Ticket> tickets) {
        for (Ticket ticket : tickets) {
            Lease lease = held.get(ticket.messageId());
            if (lease != null && lease.ackId.equals(ticket.ackId())) {
                held.remove(ticket.messageId());
                done.add(ticket.messageId());
                if (done.size() > REMEMBERED) {
                    done.remove(done.iterator().next());
                }
            }
        }
    }

    synchronized List<Ticket> toRenew(long nowMillis) {
        return tickets(lease -> lease.renewAt <= nowMillis);
    }

    synchronized void renewed(List<Ticket> tickets, long nowMillis) {
        for (Ticket ticket : tickets) {
            Lease lease = held.get(ticket.messageId());
            if (lease != null && lease.ackId.equals(ticket.ackId())) {
                lease.renewAt = nowMillis + RENEW_AFTER_MILLIS;
            }
        }
    }

    synchronized List<Ticket> all() {
        return tickets(lease -> true);
    }

    synchronized int size() {
        return held.size();
    }

    private List<Ticket> tickets(Predicate<Lease> wanted) {
        List<Ticket> tickets = new ArrayList<>();
        held.forEach((messageId, lease) -> {
            if (wanted.test(lease)) {
                tickets.add(new Ticket(messageId, lease.ackId));
            }
        });
        return tickets;
    }
}
