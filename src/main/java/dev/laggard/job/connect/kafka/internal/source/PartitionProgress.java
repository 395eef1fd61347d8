package dev.laggard.job.connect.kafka.internal.source;

import dev.laggard.decode.Limits;
import dev.laggard.decode.Message;
import dev.laggard.telemetry.Outage;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.TimestampType;

/** Turns what is fetched from one partition into messages, outages and watermarks. */
final class PartitionProgress {
    /** Compression lets a message grow far past the broker's limit, and a dead letter copies it several times. */
    private static final int KEPT_OF_OVERSIZED = 64 << 10;

    private static final long YEAR_2200 = 7_258_118_400_000L;

    private final TelemetrySplit start;
    private final String name;
    private final boolean replay;
    private final PartitionClock clock;
    private final long restoredTime;
    private long offset;
    private volatile long watermark = PartitionClock.NEVER;

    PartitionProgress(TelemetrySplit start, SourceConfig config) {
        this.start = start;
        name = start.splitId();
        replay = config.time() == SourceConfig.Time.REPLAY;
        clock = new PartitionClock(name, start.clock(), config.maxGap(), config.reconnectWait());
        restoredTime = clock.time();
        offset = start.offset();
    }

    TelemetrySplit snapshot() {
        return new TelemetrySplit(start.topic(), start.number(), offset, clock.state());
    }

    /** The clock, to the second. Any thread may ask. */
    long time() {
        return Math.max(watermark, restoredTime);
    }

    void emit(Fetched fetched, SourceOutput<Delivery> output) {
        Consumer<Outage> outages = outage -> output.collect(new Delivery(null, "", outage), outage.from() / 1_000);
        if (fetched instanceof Fetched.Received received) {
            receive(received.record(), output, outages);
            offset = received.record().offset() + 1;
        } else if (fetched instanceof Fetched.CaughtUp probe) {
            clock.tick(probe.time(), probe.blockedMillis(), outages);
            offset = probe.offset();
        } else {
            clock.skip();
        }
        emitWatermark(output);
    }

    /** The detector decides at whole seconds, so finer watermarks would only cost. */
    void emitWatermark(SourceOutput<Delivery> output) {
        long second = Math.floorDiv(clock.time() - 1, 1_000) * 1_000;
        if (second > watermark) {
            watermark = second;
            output.emitWatermark(new Watermark(second));
        }
    }

    private void receive(
            ConsumerRecord<byte[], byte[]> record, SourceOutput<Delivery> output, Consumer<Outage> outages) {
        String refusal = distrust(record);
        if (refusal.isEmpty() && Ticker.isTick(record.value())) {
            clock.tick(record.timestamp(), Ticker.blockedMillis(record), outages);
            return;
        }
        long arrival = refusal.isEmpty() ? clock.message(record.timestamp(), outages) : Math.max(0, clock.time());
        byte[] body = record.value() == null ? new byte[0] : record.value();
        if (body.length > Limits.MESSAGE_BYTES) {
            refusal = "the message has " + body.length + " bytes, over the limit of " + Limits.MESSAGE_BYTES
                    + "; only its start is kept here";
            body = Arrays.copyOf(body, KEPT_OF_OVERSIZED);
        }
        Message message = new Message(body, headers(record), arrival * 1_000, name + "@" + record.offset());
        output.collect(new Delivery(message, refusal, null), arrival);
    }

    /** A topic's setting can change after the check at start, and older messages keep the stamps that they had. */
    private String distrust(ConsumerRecord<?, ?> record) {
        if (!replay && record.timestampType() != TimestampType.LOG_APPEND_TIME) {
            return "the broker did not stamp its arrival; the topic needs message.timestamp.type=LogAppendTime";
        }
        return record.timestamp() < 0 || record.timestamp() > YEAR_2200
                ? "its timestamp " + record.timestamp() + " is not a time in epoch milliseconds"
                : "";
    }

    private static Map<String, String> headers(ConsumerRecord<?, ?> record) {
        Header[] given = record.headers().toArray();
        if (given.length == 0) {
            return Map.of();
        }
        Map<String, String> headers = new HashMap<>();
        for (Header header : given) {
            byte[] value = header.value();
            headers.put(header.key(), value == null ? "" : new String(value, StandardCharsets.UTF_8));
        }
        return headers;
    }
}
