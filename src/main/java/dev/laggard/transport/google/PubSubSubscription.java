package dev.laggard.transport.google;

import com.google.cloud.pubsub.v1.stub.SubscriberStub;
import com.google.cloud.pubsub.v1.stub.SubscriberStubSettings;
import com.google.pubsub.v1.AcknowledgeRequest;
import com.google.pubsub.v1.GetSubscriptionRequest;
import com.google.pubsub.v1.ModifyAckDeadlineRequest;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.ReceivedMessage;
import com.google.pubsub.v1.Subscription;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * One subscription's calls, each tried once. They are unary: the library's streaming {@code Subscriber} reconnects in
 * silence, so an outage would look like a job that has stopped sending.
 */
public final class PubSubSubscription implements AutoCloseable {
    private static final int MAX_MESSAGES = 1_000;
    private static final Duration WAITING_PULL = Duration.ofSeconds(90);
    private static final Duration QUICK_CALL = Duration.ofSeconds(10);

    private final String name;
    private final Target target;
    private final Calls calls;
    private final Runnable disconnect;
    private final SubscriberStub stub;

    public PubSubSubscription(GoogleAccess access, String name) throws IOException {
        this.name = name;
        target = Target.subscription(name);
        calls = new Calls(target, Duration.ZERO);
        SubscriberStubSettings.Builder settings = SubscriberStubSettings.newBuilder();
        disconnect = access.configure(settings);
        stub = settings.build().createStub();
    }

    /** Only a pull that does not wait can show that the path is open while nothing is published. */
    @SuppressWarnings("deprecation")
    List<ReceivedMessage> pull(boolean wait) throws Calls.Failure, InterruptedException {
        PullRequest request = PullRequest.newBuilder()
                .setSubscription(name)
                .setMaxMessages(MAX_MESSAGES)
                .setReturnImmediately(!wait)
                .build();
        try {
            return calls.once(stub.pullCallable(), request, wait ? WAITING_PULL : QUICK_CALL)
                    .getReceivedMessagesList();
        } catch (Calls.Failure failure) {
            target.requireConfigured(failure.status());
            Status.Code code = failure.status().getCode();
            if (code == Status.Code.FAILED_PRECONDITION || code == Status.Code.INVALID_ARGUMENT) {
                throw new Misconfiguration(String.valueOf(failure.getMessage()), target.ifMissing());
            }
            throw failure;
        }
    }

    void acknowledge(List<String> ackIds) throws Calls.Failure, InterruptedException {
        AcknowledgeRequest.Builder request =
                AcknowledgeRequest.newBuilder().setSubscription(name).addAllAckIds(ackIds);
        calls.once(stub.acknowledgeCallable(), request.build(), QUICK_CALL);
    }

    /** Zero seconds gives the messages back. */
    void lease(List<String> ackIds, int seconds) throws Calls.Failure, InterruptedException {
        ModifyAckDeadlineRequest.Builder request = ModifyAckDeadlineRequest.newBuilder()
                .setSubscription(name)
                .addAllAckIds(ackIds)
                .setAckDeadlineSeconds(seconds);
        calls.once(stub.modifyAckDeadlineCallable(), request.build(), QUICK_CALL);
    }

    /** Says what it learned, or throws a Misconfiguration. {@code settle} is as in {@link ReceiptClock}. */
    public String check(Duration settle) throws IOException, InterruptedException {
        PubSubCheck check = new PubSubCheck(target, name);
        Optional<Subscription> found = check.read(
                stub.getSubscriptionCallable(),
                GetSubscriptionRequest.newBuilder().setSubscription(name).build());
        String permitted = check.permits(stub.testIamPermissionsCallable(), "pubsub.subscriptions.consume");
        found.ifPresent(subscription -> requireSuitable(subscription, settle));
        return permitted
                + (found.isPresent() ? "" : "; its settings were not checked, which takes roles/pubsub.viewer");
    }

    private void requireSuitable(Subscription subscription, Duration settle) {
        if (!subscription.getPushConfig().getPushEndpoint().isEmpty()) {
            throw new Misconfiguration(name + " pushes its messages", "Use a pull subscription");
        }
        if (subscription.getEnableMessageOrdering()) {
            throw new Misconfiguration(
                    name + " orders its messages, so each node's would wait for a checkpoint's acks",
                    "Create a subscription without --enable-message-ordering");
        }
        if (subscription.getAckDeadlineSeconds() > settle.toSeconds()) {
            throw new Misconfiguration(
                    name + " has an ack deadline of " + subscription.getAckDeadlineSeconds()
                            + " s, so messages of a lost pull may return after silence is judged again",
                    "Raise settle above it, or run: gcloud pubsub subscriptions update " + name + " --ack-deadline="
                            + Leases.SECONDS);
        }
    }

    @Override
    public void close() {
        stub.close();
        disconnect.run();
    }
}
