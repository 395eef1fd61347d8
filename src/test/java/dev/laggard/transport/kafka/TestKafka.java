package dev.laggard.transport.kafka;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.awaitility.Awaitility;

/** One broker for all tests that do not stop it, and plain clients. */
public final class TestKafka {
    private static final AtomicInteger TOPICS = new AtomicInteger();
    private static LocalBroker shared;

    private TestKafka() {}

    public static synchronized LocalBroker broker() {
        if (shared == null) {
            try {
                Path directory = Files.createTempDirectory("laggard-kafka");
                shared = LocalBroker.start(directory);
                Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                    shared.close();
                    FileUtils.deleteQuietly(directory.toFile());
                }));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return shared;
    }

    /** A new topic with LogAppendTime on the shared broker. */
    public static String stampedTopic(int partitions) {
        String name = "stamped-" + TOPICS.incrementAndGet();
        broker().createTopic(name, partitions);
        return name;
    }

    /** A new topic with Kafka's defaults on the shared broker. */
    public static String plainTopic(int partitions) {
        String name = "plain-" + TOPICS.incrementAndGet();
        broker().createTopic(name, partitions, Map.of());
        return name;
    }

    /** Returns once the shared broker no longer lists the topic. */
    public static void delete(String topic) throws ExecutionException, InterruptedException {
        try (Admin admin = broker().admin()) {
            admin.deleteTopics(List.of(topic)).all().get();
            Awaitility.await().until(() -> !admin.listTopics().names().get().contains(topic));
        }
    }

    public static KafkaProducer<byte[], byte[]> producer(LocalBroker broker) {
        Map<String, Object> properties = Map.of(
                "bootstrap.servers",
                broker.address(),
                "compression.type",
                "lz4",
                "max.request.size",
                64 << 20,
                "buffer.memory",
                128 << 20);
        return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Every committed message that the topic holds now. */
    public static List<ConsumerRecord<byte[], byte[]>> read(LocalBroker broker, String topic) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        forEach(broker.address(), topic, records::add);
        return records;
    }

    /** The same, for a topic that is too large to hold. */
    public static void forEach(String servers, String topic, Consumer<ConsumerRecord<byte[], byte[]>> action) {
        Map<String, Object> properties = Map.of(
                "bootstrap.servers",
                servers,
                "isolation.level",
                "read_committed",
                "fetch.max.wait.ms",
                10,
                "max.poll.records",
                1);
        try (var consumer = new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(50)).forEach(action);
            }
        }
    }

    public static List<String> readText(LocalBroker broker, String topic) {
        return read(broker, topic).stream()
                .map(record -> new String(record.value(), StandardCharsets.UTF_8))
                .toList();
    }
}
