package dev.laggard.job.connect.kafka.internal.source;

import dev.laggard.job.state.Codec;
import dev.laggard.job.state.SmileCodec;
import java.io.IOException;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Reads telemetry with a clock for each partition. Flink's own Kafka source cannot keep such a clock with a partition's
 * offset, tell a quiet partition from a closed one, or say when a subtask has all its partitions.
 */
public record TelemetrySource(SourceConfig config)
        implements Source<Delivery, TelemetrySplit, TelemetryEnumerator.EnumeratorState> {
    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Delivery, TelemetrySplit> createReader(SourceReaderContext context) {
        return new TelemetryReader(config, context);
    }

    @Override
    public SplitEnumerator<TelemetrySplit, TelemetryEnumerator.EnumeratorState> createEnumerator(
            SplitEnumeratorContext<TelemetrySplit> context) {
        return restoreEnumerator(context, TelemetryEnumerator.EnumeratorState.NOTHING);
    }

    @Override
    public SplitEnumerator<TelemetrySplit, TelemetryEnumerator.EnumeratorState> restoreEnumerator(
            SplitEnumeratorContext<TelemetrySplit> context, TelemetryEnumerator.EnumeratorState state) {
        return new TelemetryEnumerator(config, context, state);
    }

    @Override
    public SimpleVersionedSerializer<TelemetrySplit> getSplitSerializer() {
        return new Stored<>(new SmileCodec<TelemetrySplit>(TelemetrySplit.class, 2) {});
    }

    @Override
    public SimpleVersionedSerializer<TelemetryEnumerator.EnumeratorState> getEnumeratorCheckpointSerializer() {
        return new Stored<>(
                new SmileCodec<TelemetryEnumerator.EnumeratorState>(TelemetryEnumerator.EnumeratorState.class, 2) {});
    }

    private record Stored<T>(Codec<T> codec) implements SimpleVersionedSerializer<T> {
        @Override
        public int getVersion() {
            return codec.version();
        }

        @Override
        public byte[] serialize(T value) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(256);
            codec.write(value, out);
            return out.getCopyOfBuffer();
        }

        @Override
        public T deserialize(int version, byte[] bytes) throws IOException {
            if (version > codec.version()) {
                throw new IOException(
                        "A later release wrote this savepoint: version " + version + " of the Kafka source");
            }
            return codec.read(new DataInputDeserializer(bytes), version);
        }
    }
}
