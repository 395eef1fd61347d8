package dev.laggard.transport.kafka;

import dev.laggard.Jvm;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.metadata.storage.Formatter;

/** Three real brokers on loopback, each a process and a controller, with Kafka's own timeouts. Their ids are 0 to 2. */
public final class ThreeBrokers implements AutoCloseable {
    public static final int COUNT = 3;

    private final List<Jvm> brokers = new ArrayList<>();
    private final List<Integer> ports = freePorts(2 * COUNT);

    public ThreeBrokers(Path folder) throws Exception {
        String cluster = Uuid.randomUuid().toString();
        for (int id = 0; id < COUNT; id++) {
            Path data = Files.createDirectories(folder.resolve("broker-" + id)).toAbsolutePath();
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8))
                    .setNodeId(id)
                    .setClusterId(cluster)
                    .setControllerListenerName("CONTROLLER")
                    .setMetadataLogDirectory(data.toString())
                    .addDirectory(data.toString())
                    .run();
            Path config = Files.writeString(folder.resolve("broker-" + id + ".properties"), config(id, data));
            brokers.add(new Jvm(
                    folder.resolve("broker-" + id + ".log"),
                    List.of("-Xmx384m", "-XX:+UseSerialGC"),
                    "kafka.Kafka",
                    config.toString()));
        }
        try (Admin admin = admin()) {
            while (admin.describeCluster().nodes().get().size() < COUNT) {
                Thread.sleep(250);
            }
        }
    }

    private String config(int id, Path data) {
        String voters = IntStream.range(0, COUNT)
                .mapToObj(each -> each + "@127.0.0.1:" + ports.get(COUNT + each))
                .collect(Collectors.joining(","));
        return """
                node.id=%d
                log.dirs=%s
                listeners=PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d
                controller.quorum.voters=%s
                process.roles=broker,controller
                controller.listener.names=CONTROLLER
                auto.create.topics.enable=false
                offsets.topic.num.partitions=1
                transaction.state.log.num.partitions=3
                log.cleaner.dedupe.buffer.size=2097152
                leader.imbalance.check.interval.seconds=30
                """.formatted(id, data, ports.get(id), ports.get(COUNT + id), voters);
    }

    private static List<Integer> freePorts(int count) throws IOException {
        List<ServerSocket> sockets = new ArrayList<>();
        try {
            for (int i = 0; i < count; i++) {
                sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
            }
            return sockets.stream().map(ServerSocket::getLocalPort).toList();
        } finally {
            for (ServerSocket socket : sockets) {
                socket.close();
            }
        }
    }

    public String address() {
        return ports.stream().limit(COUNT).map(port -> "127.0.0.1:" + port).collect(Collectors.joining(","));
    }

    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", address(), "default.api.timeout.ms", "180000"));
    }

    /** Makes a topic that the brokers stamp. */
    public void create(NewTopic topic, int minInSync) throws ExecutionException, InterruptedException {
        topic.configs(Map.of("message.timestamp.type", "LogAppendTime", "min.insync.replicas", "" + minInSync));
        try (Admin admin = admin()) {
            admin.createTopics(List.of(topic)).all().get();
        }
    }

    public Jvm broker(int id) {
        return brokers.get(id);
    }

    @Override
    public void close() {
        brokers.forEach(Jvm::close);
    }
}
