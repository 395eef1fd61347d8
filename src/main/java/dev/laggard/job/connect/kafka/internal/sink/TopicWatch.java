package dev.laggard.job.connect.kafka.internal.sink;

import dev.laggard.job.connect.kafka.internal.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks once a second whether a sink's topic can be written. A producer only waits, and says nothing for minutes. */
final class TopicWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicWatch.class);
    private static final long INTERVAL_MILLIS = 1_000;

    /** Long enough to try another broker, and short because the job's start waits for the first answer. */
    private static final int TIMEOUT_MILLIS = 5_000;

    private final String sink;
    private final String topic;
    private final Admin admin;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("kafka-sink-watch"));
    private volatile String trouble = "";

    @SuppressWarnings("FutureReturnValueIgnored") // look keeps its own failures
    TopicWatch(String sink, Cluster cluster, String topic) {
        this.sink = sink;
        this.topic = topic;
        admin = cluster.admin();
        look();
        timer.scheduleWithFixedDelay(this::look, INTERVAL_MILLIS, INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
    }

    boolean isWritable() {
        return trouble.isEmpty();
    }

    private void look() {
        try {
            String found = findTrouble();
            if (!found.equals(trouble) && !timer.isShutdown()) {
                trouble = found;
                if (found.isEmpty()) {
                    LOG.warn("{} writes to topic {} again", sink, topic);
                } else {
                    LOG.warn("{} cannot write to topic {}: {}. Its messages are held until it can", sink, topic, found);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private String findTrouble() throws InterruptedException {
        try {
            DescribeTopicsOptions options = new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS);
            boolean led = admin.describeTopics(List.of(topic), options).allTopicNames().get().values().stream()
                    .flatMap(description -> description.partitions().stream())
                    .allMatch(partition ->
                            partition.leader() != null && !partition.leader().isEmpty());
            return led ? "" : "a partition has no leader";
        } catch (ExecutionException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return "it does not exist";
            }
            return e.getCause() instanceof TimeoutException ? "no broker answers" : String.valueOf(e.getMessage());
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
        admin.close(Duration.ZERO);
    }
}
