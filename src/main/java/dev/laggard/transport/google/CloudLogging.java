package dev.laggard.transport.google;

import com.google.cloud.logging.v2.LoggingClient;
import com.google.cloud.logging.v2.stub.LoggingServiceV2StubSettings;
import com.google.logging.v2.LogEntry;
import com.google.logging.v2.WriteLogEntriesPartialErrors;
import com.google.logging.v2.WriteLogEntriesRequest;
import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import dev.laggard.entry.Entry;
import dev.laggard.telemetry.DeadLetter;
import io.grpc.Status;
import io.grpc.protobuf.StatusProto;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Writes entries with the generated client. The library's {@code Logging} class would print a failure and carry on.
 * Trying again may write an entry twice, which Logging merges by its {@code insertId}.
 */
public final class CloudLogging implements Delivery<Entry> {
    private static final int MAX_ENTRIES = 1_000;

    /** Cloud Logging's limit. */
    private static final int MAX_ENTRY_BYTES = 256 * 1024;

    private final LogPlace place;
    private final Target target;
    private final Calls calls;
    private final Runnable disconnect;
    private final LoggingClient client;

    public CloudLogging(GoogleAccess access, LogPlace place, Duration retryFor) throws IOException {
        this.place = place;
        target = Target.logging(place.project());
        calls = new Calls(target, retryFor);
        LoggingServiceV2StubSettings.Builder settings = LoggingServiceV2StubSettings.newBuilder();
        // The client's batching would merge requests, and with them the indexes of partial errors.
        settings.writeLogEntriesSettings()
                .setBatchingSettings(settings.writeLogEntriesSettings().getBatchingSettings().toBuilder()
                        .setIsEnabled(false)
                        .build());
        disconnect = access.configure(settings);
        client = LoggingClient.create(settings.build().createStub());
    }

    @Override
    public void send(List<Entry> entries, Consumer<DeadLetter> refused) throws IOException, InterruptedException {
        List<LogEntry> ready = new ArrayList<>();
        for (Entry entry : entries) {
            try {
                ready.addAll(place.place(parse(entry)));
            } catch (InvalidProtocolBufferException e) {
                refused.accept(Requests.refused(target, "not a LogEntry: " + e.getMessage(), entry.json()));
            }
        }
        for (List<LogEntry> batch :
                Requests.split(ready, MAX_ENTRIES, Requests.MAX_BYTES, LogEntry::getSerializedSize)) {
            write(batch, refused);
        }
    }

    /** One that is far too large would be RESOURCE_EXHAUSTED in gRPC's eyes, and be tried for ever. */
    private static LogEntry parse(Entry entry) throws InvalidProtocolBufferException {
        LogEntry.Builder builder = LogEntry.newBuilder();
        JsonFormat.parser().merge(entry.json(), builder);
        LogEntry parsed = builder.build();
        if (parsed.getPayloadCase() == LogEntry.PayloadCase.PAYLOAD_NOT_SET) {
            throw new InvalidProtocolBufferException("it has no payload");
        }
        if (parsed.getSerializedSize() > MAX_ENTRY_BYTES) {
            throw new InvalidProtocolBufferException(parsed.getSerializedSize() + " bytes, over the limit of 256 KB");
        }
        return parsed;
    }

    private void write(List<LogEntry> batch, Consumer<DeadLetter> refused) throws IOException, InterruptedException {
        Calls.BackOff backOff = calls.backOff();
        List<LogEntry> left = batch;
        while (!left.isEmpty()) {
            try {
                calls.once(client.writeLogEntriesCallable(), request(left).build(), Calls.WRITE_TIMEOUT);
                return;
            } catch (Calls.Failure failure) {
                left = sortOut(left, failure, refused);
                if (!left.isEmpty()) {
                    backOff.pauseAfter(failure);
                }
            }
        }
    }

    /** Returns the entries that are worth another try. */
    private List<LogEntry> sortOut(List<LogEntry> batch, Calls.Failure failure, Consumer<DeadLetter> refused)
            throws IOException, InterruptedException {
        Map<Integer, Status> errors = errorsByIndex(failure);
        target.requireConfigured(failure.status());
        errors.values().forEach(target::requireConfigured);
        boolean mayPass = Calls.mayPass(failure.status());
        if (errors.isEmpty() && !mayPass && batch.size() > 1) {
            // The server did not say which entry it dislikes.
            write(batch.subList(0, batch.size() / 2), refused);
            write(batch.subList(batch.size() / 2, batch.size()), refused);
            return List.of();
        }
        // A passing failure of the whole call does not show that the entries it leaves out were stored.
        Status others = errors.isEmpty() || mayPass ? failure.status() : Status.OK;
        List<LogEntry> again = new ArrayList<>();
        for (int i = 0; i < batch.size(); i++) {
            Status status = errors.getOrDefault(i, others);
            if (Calls.mayPass(status)) {
                again.add(batch.get(i));
            } else if (!status.isOk()) {
                String json =
                        JsonFormat.printer().omittingInsignificantWhitespace().print(batch.get(i));
                refused.accept(Requests.refused(target, Target.describe(status), json));
            }
        }
        return again;
    }

    private static Map<Integer, Status> errorsByIndex(Calls.Failure failure) throws InvalidProtocolBufferException {
        Map<Integer, Status> errors = new HashMap<>();
        com.google.rpc.Status status = StatusProto.fromThrowable(failure);
        for (Any detail : status == null ? List.<Any>of() : status.getDetailsList()) {
            if (detail.is(WriteLogEntriesPartialErrors.class)) {
                detail.unpack(WriteLogEntriesPartialErrors.class)
                        .getLogEntryErrorsMap()
                        .forEach((index, error) -> errors.put(
                                index, Status.fromCodeValue(error.getCode()).withDescription(error.getMessage())));
            }
        }
        return errors;
    }

    private static WriteLogEntriesRequest.Builder request(List<LogEntry> entries) {
        return WriteLogEntriesRequest.newBuilder().setPartialSuccess(true).addAllEntries(entries);
    }

    @Override
    public String check() throws IOException, InterruptedException {
        List<LogEntry> probe = place.place(
                LogEntry.newBuilder().setTextPayload("laggard doctor").build());
        String log = probe.get(0).getLogName();
        try {
            calls.once(
                    client.writeLogEntriesCallable(),
                    request(probe).setDryRun(true).build(),
                    Calls.CHECK_TIMEOUT);
        } catch (Calls.Failure failure) {
            target.requireConfigured(failure.status());
            if (Calls.mayPass(failure.status())) {
                throw failure;
            }
            throw new Misconfiguration(
                    log + ": " + Target.describe(failure.status()),
                    "Try log-id: compute-googleapis-com/workload_diagnostic, which Google's queries also match");
        }
        return "a dry run of a write to " + log + " was accepted";
    }

    @Override
    public void close() {
        client.close();
        disconnect.run();
    }
}
