package dev.laggard.job.connect.kafka.internal;

import dev.laggard.job.connect.Check;
import dev.laggard.settings.UserException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the brokers whether topics will do, and gives the command that fixes each one that will not.
 *
 * @param stamped whether the broker must stamp each message's arrival
 */
public record TopicChecks(Cluster cluster, List<String> topics, List<AclOperation> needs, boolean stamped) {
    private static final Logger LOG = LoggerFactory.getLogger(TopicChecks.class);
    private static final String NO_ANSWER = "no broker answered";
    private static final String STAMP = "message.timestamp.type=LogAppendTime";

    public List<Check> run() {
        List<Check> checks = new ArrayList<>();
        try {
            Admin admin = cluster.admin();
            try {
                topics.forEach(topic -> checks.add(check(admin, topic)));
            } finally {
                admin.close(Duration.ZERO);
            }
        } catch (KafkaException | CompletionException e) {
            checks.add(unusable(ExceptionUtils.getRootCause(e)));
        }
        return checks;
    }

    /** Silent brokers do not stop a start: a cluster restarts the job by itself, maybe in the middle of their outage. */
    public void require(String part) {
        for (Check check : run()) {
            if (check.detail().startsWith(NO_ANSWER)) {
                LOG.warn("{}: {}: {}; the job will wait for one", part, check.subject(), check.detail());
            } else if (!check.passed()) {
                throw new UserException(
                        part + ": " + check.subject() + ": " + check.detail() + "\n  " + check.remedy());
            }
        }
    }

    private Check check(Admin admin, String topic) {
        String subject = "topic " + topic;
        try {
            DescribeTopicsOptions options = new DescribeTopicsOptions().includeAuthorizedOperations(true);
            TopicDescription description = await(
                            admin.describeTopics(List.of(topic), options).allTopicNames())
                    .values()
                    .iterator()
                    .next();
            Set<AclOperation> allowed = description.authorizedOperations();
            if (allowed != null && !allowed.containsAll(needs)) {
                return forbidden(topic);
            }
            Check sound = Check.passed(subject, description.partitions().size() + " partitions");
            return stamped ? checkConfig(admin, description, sound) : sound;
        } catch (CompletionException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                String create = command("topics", "--create --topic " + topic + (stamped ? " --config " + STAMP : ""));
                return Check.failed(subject, "does not exist", create);
            }
            if (e.getCause() instanceof AuthorizationException) {
                return forbidden(topic);
            }
            throw e;
        }
    }

    private Check checkConfig(Admin admin, TopicDescription description, Check sound) {
        String topic = description.name();
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        Config config = await(admin.describeConfigs(List.of(resource)).all())
                .values()
                .iterator()
                .next();
        String alter = command("configs", "--alter --entity-type topics --entity-name " + topic + " --add-config ");
        if (!"LogAppendTime".equals(value(config, TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG))) {
            String detail = "keeps its producers' timestamps, so one wrong clock could make every node look silent";
            return Check.failed(sound.subject(), detail, alter + STAMP);
        }
        if (value(config, TopicConfig.CLEANUP_POLICY_CONFIG).contains("compact")) {
            return Check.failed(
                    sound.subject(), "is compacted, which loses telemetry", alter + "cleanup.policy=delete");
        }
        int needed = NumberUtils.toInt(value(config, TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG), 1);
        List<Integer> closed = description.partitions().stream()
                .filter(partition -> partition.isr().size()
                        < Math.min(needed, partition.replicas().size()))
                .map(TopicPartitionInfo::partition)
                .toList();
        if (!closed.isEmpty()) {
            // Only a warning, because the job waits for them.
            String detail = "partitions " + closed + " have too few replicas in sync, and cannot be written";
            return new Check(sound.subject(), true, detail, "Start the missing brokers; nothing is judged until then.");
        }
        return sound;
    }

    private static String value(Config config, String key) {
        return config.get(key) == null ? "" : String.valueOf(config.get(key).value());
    }

    private Check forbidden(String topic) {
        List<String> names = new ArrayList<>();
        needs.forEach(need -> names.add(need == AclOperation.READ ? "Read" : "Write"));
        if (stamped) {
            names.add("DescribeConfigs");
        }
        String grant = "--add --allow-principal User:NAME --topic " + topic + " --operation ";
        return Check.failed(
                "topic " + topic,
                "needs the permissions " + String.join(", ", names),
                command("acls", grant + String.join(" --operation ", names)));
    }

    private Check unusable(Throwable cause) {
        String subject = "Kafka at " + cluster.servers();
        if (cause instanceof RetriableException) {
            return Check.failed(
                    subject, NO_ANSWER, "Check bootstrap-servers, properties.security.protocol and the brokers.");
        }
        // The JAAS parser quotes the word that it stumbled on, which may be the password.
        boolean jaas = Arrays.stream(cause.getStackTrace())
                .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"));
        String detail = jaas
                ? "sasl.jaas.config is not of the form: MODULE required username=\"...\" password=\"...\";"
                : String.valueOf(cause.getMessage());
        return Check.failed(subject, detail, "Fix bootstrap-servers or properties in the job file.");
    }

    private String command(String tool, String arguments) {
        return "kafka-" + tool + ".sh --bootstrap-server " + cluster.servers() + " " + arguments;
    }

    private static <T> T await(KafkaFuture<T> future) {
        CompletableFuture<T> result = future.toCompletionStage().toCompletableFuture();
        return result.join();
    }
}
