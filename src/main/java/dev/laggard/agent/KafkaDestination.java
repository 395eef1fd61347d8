package dev.laggard.agent;

import dev.laggard.settings.UserException;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A producer for each lane. The key is the node, so all of a node's messages on a topic stay in order. */
final class KafkaDestination implements Destination {
    private final String brokers;
    private final AgentOptions options;
    private final byte[] key;
    private final LoginLibraries libraries;
    private final Properties properties = new Properties();
    private final Map<Lane, Producer<byte[], byte[]>> producers = new ConcurrentHashMap<>();

    KafkaDestination(String brokers, AgentOptions options, String instance) {
        if (!brokers.matches("\\S+:\\d{1,5}(,\\s*\\S+:\\d{1,5})*")) {
            throw new UserException("--kafka: '" + brokers + "' is not a list of HOST:PORT");
        }
        this.brokers = brokers;
        this.options = options;
        this.libraries = new LoginLibraries(options.kafkaJars);
        this.key = instance.getBytes(StandardCharsets.UTF_8);
        properties.putAll(Map.of(
                "compression.type", "zstd",
                "buffer.memory", "8388608",
                "max.block.ms", "10000",
                "request.timeout.ms", "10000",
                "delivery.timeout.ms", "20000",
                "enable.metrics.push", "false",
                "metric.reporters", "",
                "key.serializer", ByteArraySerializer.class.getName(),
                "value.serializer", ByteArraySerializer.class.getName()));
        if (options.kafkaConfig != null) {
            try (Reader reader = Files.newBufferedReader(options.kafkaConfig)) {
                properties.load(reader);
            } catch (IOException | IllegalArgumentException e) {
                throw new UserException("--kafka-config " + options.kafkaConfig + ": " + Log.cause(e), e);
            }
        }
        properties.put("bootstrap.servers", brokers);
        try {
            libraries.with(() -> new ProducerConfig(properties));
        } catch (ConfigException e) {
            String advice = String.valueOf(e.getMessage()).contains("could not be found")
                    ? " Name its jar with --kafka-jar."
                    : "";
            throw new UserException("--kafka-config " + options.kafkaConfig + ": " + e.getMessage() + advice, e);
        }
    }

    /** Made on first use, and again after a failure: a node may boot before its DNS knows the brokers. */
    private Producer<byte[], byte[]> connect(Lane lane) {
        Properties own = new Properties();
        own.putAll(properties);
        own.putIfAbsent("client.id", "laggard-agent-" + lane.name().toLowerCase(Locale.ROOT));
        return libraries.with(() -> new KafkaProducer<>(own));
    }

    @Override
    public void send(Lane lane, List<OutgoingMessage> messages) throws IOException, InterruptedException {
        try {
            Producer<byte[], byte[]> producer = producers.computeIfAbsent(lane, this::connect);
            List<Future<?>> pending = new ArrayList<>();
            for (OutgoingMessage message : messages) {
                Future<?> sent = producer.send(new ProducerRecord<>(options.topicOf(lane), key, message.body()));
                if (sent.isDone()) {
                    sent.get(); // Without a broker, each further send would block for its own timeout.
                }
                pending.add(sent);
            }
            for (Future<?> sent : pending) {
                sent.get();
            }
        } catch (ExecutionException | KafkaException e) {
            disconnect(lane);
            // The text of a timeout varies, which would defeat the log's limit on repeats.
            throw new IOException(Log.cause(e).replaceAll(":\\d+ ms has passed.*", ""));
        }
    }

    private void disconnect(Lane lane) {
        Producer<byte[], byte[]> producer = producers.remove(lane);
        if (producer != null) {
            producer.close(Duration.ZERO);
        }
    }

    @Override
    public String describe() {
        return "Kafka topic " + options.topic + " at " + brokers;
    }

    @Override
    public void close() {
        for (Lane lane : Lane.values()) {
            disconnect(lane);
        }
    }
}
