package dev.laggard.transport.google;

import com.google.cloud.pubsub.v1.stub.PublisherStub;
import com.google.cloud.pubsub.v1.stub.PublisherStubSettings;
import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import com.google.pubsub.v1.GetTopicRequest;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PubsubMessage;
import dev.laggard.entry.Entry;
import dev.laggard.telemetry.DeadLetter;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Publishes each entry as one message, with attributes that a subscription can filter on. */
public final class PubSubTopic implements Delivery<Entry> {

    /** Pub/Sub's limit for one request. */
    private static final int MAX_MESSAGES = 1_000;

    /** An attribute's value may have 1,024 bytes. */
    private static final int ATTRIBUTE_CHARACTERS = 256;

    private final String topic;
    private final Target target;
    private final Calls calls;
    private final Runnable disconnect;
    private final PublisherStub stub;

    public PubSubTopic(GoogleAccess access, String topic, Duration retryFor) throws IOException {
        this.topic = topic;
        target = Target.topic(topic);
        calls = new Calls(target, retryFor);
        PublisherStubSettings.Builder settings = PublisherStubSettings.newBuilder();
        // We batch, and wait for each batch.
        settings.publishSettings()
                .setBatchingSettings(settings.publishSettings().getBatchingSettings().toBuilder()
                        .setIsEnabled(false)
                        .build());
        disconnect = access.configure(settings);
        stub = settings.build().createStub();
    }

    @Override
    public void send(List<Entry> entries, Consumer<DeadLetter> refused) throws IOException, InterruptedException {
        List<PubsubMessage> messages =
                entries.stream().map(PubSubTopic::message).toList();
        for (List<PubsubMessage> batch :
                Requests.split(messages, MAX_MESSAGES, Requests.MAX_BYTES, PubsubMessage::getSerializedSize)) {
            if (batch.get(0).getSerializedSize() > Requests.MAX_BYTES) {
                refuse(batch.get(0), "too large for one message", refused);
            } else {
                publish(batch, refused);
            }
        }
    }

    private static PubsubMessage message(Entry entry) {
        return PubsubMessage.newBuilder()
                .setData(ByteString.copyFromUtf8(entry.json()))
                .putAttributes("workload", Ascii.truncate(entry.workload(), ATTRIBUTE_CHARACTERS, ""))
                .putAttributes("insertId", Ascii.truncate(entry.insertId(), ATTRIBUTE_CHARACTERS, ""))
                .build();
    }

    private void publish(List<PubsubMessage> batch, Consumer<DeadLetter> refused)
            throws IOException, InterruptedException {
        try {
            calls.untilAnswered(
                    stub.publishCallable(),
                    PublishRequest.newBuilder()
                            .setTopic(topic)
                            .addAllMessages(batch)
                            .build());
        } catch (Calls.Failure failure) {
            // One bad message fails its whole request.
            if (batch.size() == 1) {
                refuse(batch.get(0), Target.describe(failure.status()), refused);
            } else {
                publish(batch.subList(0, batch.size() / 2), refused);
                publish(batch.subList(batch.size() / 2, batch.size()), refused);
            }
        }
    }

    private void refuse(PubsubMessage message, String cause, Consumer<DeadLetter> refused) {
        refused.accept(Requests.refused(target, cause, message.getData().toStringUtf8()));
    }

    @Override
    public String check() throws IOException, InterruptedException {
        PubSubCheck check = new PubSubCheck(target, topic);
        check.read(
                stub.getTopicCallable(),
                GetTopicRequest.newBuilder().setTopic(topic).build());
        return check.permits(stub.testIamPermissionsCallable(), "pubsub.topics.publish");
    }

    @Override
    public void close() {
        stub.close();
        disconnect.run();
    }
}
