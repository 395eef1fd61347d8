package dev.laggard.transport.google;

import com.google.pubsub.v1.PubsubMessage;
import com.google.pubsub.v1.ReceivedMessage;
import dev.laggard.transport.google.Leases.Ticket;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pulls a subscription in the background, keeps what it pulled leased, and acks only what a completed checkpoint covers.
 * Several pulls wait for messages; one more never waits, so that an open path answers even when nothing is published.
 */
public final class PubSubInbox implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PubSubInbox.class);
    private static final long PACE_MILLIS = 250;
    private static final long MAX_PAUSE_MILLIS = 4_000;
    private static final long CLOSING_MILLIS = 5_000;
    private static final int MAX_ACKS = 1_000;
    /** Leaves room under the 512 KB of an ack request. */
    private static final int MAX_ACK_BYTES = 400_000;

    private interface Work {
        void run() throws InterruptedException;
    }

    private interface AckCall {
        void make(List<String> ackIds) throws Calls.Failure, InterruptedException;
    }

    private final PubSubSubscription subscription;
    private final int pulls;
    private final int mostHeld;
    private final Runnable wake;
    private final Leases leases = new Leases();
    private final BlockingQueue<List<ReceivedMessage>> answers;
    private final List<Thread> threads = new ArrayList<>();
    private volatile @Nullable RuntimeException fatal;

    /**
     * Takes over the subscription, which it closes.
     *
     * @param wake is run, on any thread, when there is an answer and at least a few times a second
     */
    public PubSubInbox(PubSubSubscription subscription, int pulls, int mostHeld, Runnable wake) {
        this.subscription = subscription;
        this.pulls = pulls;
        this.mostHeld = mostHeld;
        this.wake = wake;
        answers = new ArrayBlockingQueue<>(pulls);
    }

    public void start() {
        for (int i = 0; i < pulls; i++) {
            spawn("pull-" + i, () -> pull(true));
        }
        spawn("probe", () -> pull(false));
        spawn("leases", () -> repeat(this::tendLeases));
        spawn("clock", () -> repeat(wake::run));
    }

    /** The messages of the next answered pull that have not come before; often there are none. */
    public Optional<List<PubsubMessage>> poll() {
        RuntimeException failure = fatal;
        if (failure != null) {
            throw failure;
        }
        return Optional.ofNullable(answers.poll())
                .map(answer -> answer.stream()
                        .map(ReceivedMessage::getMessage)
                        .filter(message -> leases.isNew(message.getMessageId()))
                        .toList());
    }

    /** Says that the job now has this message, so that the next checkpoint covers it. */
    public void handOver(PubsubMessage message) {
        leases.handOver(message.getMessageId());
    }

    /** Returns the ids to store in the checkpoint and to give to {@link #restore}. */
    public List<String> checkpoint(long id) {
        return leases.checkpoint(id);
    }

    public void completed(long checkpoint) {
        leases.completed(checkpoint);
    }

    /** These messages are in the restored state, so they are acked but not handed over if they come again. */
    public void restore(Collection<String> messageIds) {
        leases.restore(messageIds);
    }

    public int held() {
        return leases.size();
    }

    private void pull(boolean wait) throws InterruptedException {
        long pause = PACE_MILLIS;
        while (true) {
            try {
                boolean got = leases.size() < mostHeld && receive(subscription.pull(wait));
                pause = PACE_MILLIS;
                Thread.sleep(got ? 0 : PACE_MILLIS);
            } catch (Calls.Failure failure) {
                if (!wait || failure.status().getCode() != Status.Code.DEADLINE_EXCEEDED) {
                    LOG.warn("{}; pulling again", failure.getMessage());
                    Thread.sleep(pause);
                    pause = Math.min(2 * pause, MAX_PAUSE_MILLIS);
                }
            }
        }
    }

    private boolean receive(List<ReceivedMessage> answer) throws InterruptedException {
        for (ReceivedMessage received : answer) {
            leases.hold(new Ticket(received.getMessage().getMessageId(), received.getAckId()));
        }
        answers.put(answer);
        wake.run();
        return !answer.isEmpty();
    }

    private void tendLeases() throws InterruptedException {
        leases.acked(inBatches(leases.toAck(), subscription::acknowledge));
        long now = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
        leases.renewed(inBatches(leases.toRenew(now), ids -> subscription.lease(ids, Leases.SECONDS)), now);
    }

    /** Returns the tickets that need no further try. */
    private static List<Ticket> inBatches(List<Ticket> tickets, AckCall call) throws InterruptedException {
        List<Ticket> dealtWith = new ArrayList<>();
        for (List<Ticket> batch : Requests.split(
                tickets, MAX_ACKS, MAX_ACK_BYTES, ticket -> ticket.ackId().length())) {
            try {
                call.make(batch.stream().map(Ticket::ackId).toList());
            } catch (Calls.Failure failure) {
                LOG.warn("{}", failure.getMessage());
                // An expired ack id never works again; its message comes back with a new one.
                if (failure.status().getCode() != Status.Code.INVALID_ARGUMENT) {
                    break;
                }
            }
            dealtWith.addAll(batch);
        }
        return dealtWith;
    }

    private static void repeat(Work work) throws InterruptedException {
        while (true) {
            work.run();
            Thread.sleep(PACE_MILLIS);
        }
    }

    private void spawn(String name, Work work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    } catch (RuntimeException e) {
                        fatal = e;
                    }
                },
                "pubsub-" + name);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    /** Acks what it may and gives back the rest, if Pub/Sub answers in time; otherwise their leases run out. */
    @Override
    public void close() {
        // A cancelled task arrives here interrupted.
        boolean interrupted = Thread.interrupted();
        try {
            stopThreads();
            spawn("closing", () -> {
                leases.acked(inBatches(leases.toAck(), subscription::acknowledge));
                inBatches(leases.all(), ids -> subscription.lease(ids, 0));
            });
            threads.get(0).join(CLOSING_MILLIS);
        } catch (InterruptedException e) {
            interrupted = true;
        } finally {
            threads.forEach(Thread::interrupt);
            subscription.close();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void stopThreads() throws InterruptedException {
        threads.forEach(Thread::interrupt);
        for (Thread thread : threads) {
            thread.join(CLOSING_MILLIS);
        }
        threads.clear();
    }
}
