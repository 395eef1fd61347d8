package dev.laggard.job.connect.google;

import static io.grpc.Status.Code.RESOURCE_EXHAUSTED;
import static io.grpc.Status.Code.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laggard.entry.Entry;
import dev.laggard.job.connect.internal.BatchingSinkOperator;
import dev.laggard.job.state.Types;
import dev.laggard.telemetry.DeadLetter;
import dev.laggard.transport.google.CloudLogging;
import dev.laggard.transport.google.Entries;
import dev.laggard.transport.google.FakeLogging;
import dev.laggard.transport.google.GoogleAccess;
import dev.laggard.transport.google.LogPlace;
import java.io.IOException;
import java.time.Duration;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BatchingSinkOperatorTest {
    private static final Entry ENTRY = Entries.stragglers(1, 1).get(0);

    @AutoClose
    private final FakeLogging server = new FakeLogging();

    private OneInputStreamOperatorTestHarness<Entry, DeadLetter> holdingAnEntry(Duration retryFor) throws Exception {
        GoogleAccess access = server.access();
        OneInputStreamOperatorTestHarness<Entry, DeadLetter> harness =
                new OneInputStreamOperatorTestHarness<>(new BatchingSinkOperator<>(
                        skipped -> new CloudLogging(access, new LogPlace("acme", "", null), retryFor)));
        harness.setup(Types.DEAD_LETTER.createSerializer(new SerializerConfigImpl()));
        harness.open();
        harness.processElement(ENTRY, 0);
        assertThat(server.stored()).isEmpty();
        return harness;
    }

    @Test
    void aBarrierWaitsUntilTheEntriesBeforeItAreAcceptedOrRefused() throws Exception {
        server.failNext(FakeLogging.WRITE, UNAVAILABLE, RESOURCE_EXHAUSTED);
        try (var harness = holdingAnEntry(Duration.ofMinutes(5))) {
            harness.processElement(Entries.withJson(ENTRY, "no entry"), 0);
            harness.prepareSnapshotPreBarrier(1);
            assertThat(server.stored()).hasSize(1);
            assertThat(harness.extractOutputValues()).hasSize(1);
        }
    }

    @Test
    void aBarrierDoesNotPassWhatCouldNotBeWritten() throws Exception {
        server.failAlways(FakeLogging.WRITE, UNAVAILABLE);
        try (var harness = holdingAnEntry(Duration.ZERO)) {
            assertThatThrownBy(() -> harness.prepareSnapshotPreBarrier(1)).isInstanceOf(IOException.class);
            server.recover();
        }
    }

    @Test
    void anEntryDoesNotWaitForACheckpoint() throws Exception {
        try (var harness = holdingAnEntry(Duration.ofMinutes(5))) {
            harness.setProcessingTime(1_000);
            assertThat(server.stored()).hasSize(1);
        }
    }
}
