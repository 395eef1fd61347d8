package dev.laggard.job.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laggard.Installed;
import dev.laggard.job.Main;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import kafka.server.KafkaConfig;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.source.coordinator.SourceCoordinator;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

/** What can be checked of deploy/ without a container engine: that its names and paths agree with the code. */
class DeployFilesTest {
    private static final Path COMPOSE = Path.of("deploy/docker/compose.yaml");

    private final String dockerfile = Files.readString(Path.of("deploy/docker/Dockerfile"));
    private final JsonNode services = yaml(Files.readString(COMPOSE)).path("services");
    private final JsonNode spec = yaml(Files.readString(Path.of("deploy/kubernetes/flink-deployment.yaml")))
            .path("spec");

    DeployFilesTest() throws IOException {}

    private static JsonNode yaml(String text) {
        return new ObjectMapper().valueToTree(new Yaml().load(text));
    }

    private static Map<String, String> texts(JsonNode object) {
        Map<String, String> texts = new TreeMap<>();
        object.properties()
                .forEach(field -> texts.put(field.getKey(), field.getValue().asText()));
        return texts;
    }

    private static String setting(JobFile job, String part, String key) {
        JobFile.Part<?> found = job.parts().stream()
                .filter(p -> p.id().equals(part))
                .findFirst()
                .orElseThrow();
        return found.connector().settings().stream()
                .filter(setting -> setting.key().equals(key))
                .map(setting -> found.settings().get(setting).toString())
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theOperatorIsGivenTheLogSettingsThatItHidesInTheImage() throws IOException {
        Properties given = new Properties();
        given.load(new StringReader(
                spec.at("/logConfiguration/log4j-console.properties").asText()));

        assertThat(given)
                .containsKey("rootLogger.level")
                .containsEntry("logger.alignment.name", SourceCoordinator.class.getName());
        assertThat(Path.of("deploy/docker/Dockerfile")).content().contains(SourceCoordinator.class.getName());
    }

    @Test
    void theImageAndTheOperatorUseTheFlinkThatTheJarIsBuiltOn() {
        String minor = EnvironmentInformation.getVersion().replaceFirst("\\.\\d+$", "");
        assertThat(dockerfile).contains("FROM flink:" + minor + "-java17\n");
        assertThat(spec.path("flinkVersion").asText()).isEqualTo("v" + minor.replace('.', '_'));
    }

    @Test
    void bothStartTheJarAndTheJobFileThatTheImageHolds() {
        String jar = spec.at("/job/jarURI").asText().replace("local://", "");
        assertThat(dockerfile).contains("COPY target/laggard-job.jar " + jar, "COPY jobs /opt/flink/jobs");
        assertThat(spec.at("/job/entryClass").asText()).isEqualTo(Main.class.getName());
        assertThat(spec.at("/job/args/0").asText())
                .isEqualTo(spec.at("/jobManager/podTemplate/spec/containers/0/volumeMounts/0/mountPath")
                                .asText() + "/job.yaml");
        assertThat(services.at("/jobmanager/command"))
                .map(JsonNode::asText)
                .containsExactly(
                        "standalone-job", "--job-classname", Main.class.getName(), "/opt/flink/jobs/kafka.yaml");
    }

    @Test
    void composeGivesTheJobFileItsBrokerItsTopicsAndItsPort() {
        JobFile job = JobFile.load(Path.of("jobs/kafka.yaml"), texts(services.at("/jobmanager/environment")));
        String broker = setting(job, "sources.telemetry", "bootstrap-servers").replaceAll("[\\[\\]]", "");
        assertThat(services.at("/kafka/environment/KAFKA_ADVERTISED_LISTENERS").asText())
                .contains("://" + broker);
        assertThat(services.at("/topics/command/0").asText())
                .containsPattern("--topic laggard-telemetry .*LogAppendTime")
                .contains("--topic " + setting(job, "sinks.entries", "topic"))
                .contains("--topic " + setting(job, "dead-letters.rejected", "topic"));
        assertThat(services.at("/taskmanager/ports/0").asText()).endsWith(":" + setting(job, "sinks.gauges", "port"));
        assertThat(setting(job, "sinks.gauges", "host")).contains("0.0.0.0");
    }

    @Test
    void theOperatorGivesTheJobFileItsBrokerAndItsPort() {
        Map<String, String> environment = new HashMap<>();
        spec.at("/jobManager/podTemplate/spec/containers/0/env")
                .forEach(variable -> environment.put(
                        variable.path("name").asText(), variable.path("value").asText()));
        JobFile job = JobFile.load(Path.of("jobs/kafka.yaml"), environment);
        assertThat(setting(job, "sinks.entries", "bootstrap-servers")).doesNotContain("localhost");
        assertThat(setting(job, "sinks.gauges", "host")).contains("0.0.0.0");
        assertThat(spec.at("/taskManager/podTemplate/spec/containers/0/ports/0/containerPort")
                        .asText())
                .isEqualTo(setting(job, "sinks.gauges", "port"));
    }

    @Test
    void flinkKnowsEveryOptionAndTakesItsValue() throws IllegalAccessException {
        Map<String, String> options = texts(spec.path("flinkConfiguration"));
        options.putAll(texts(
                yaml(services.at("/jobmanager/environment/FLINK_PROPERTIES").asText())));
        Configuration configuration = Configuration.fromMap(options);
        for (Class<?> holder : List.of(
                CheckpointingOptions.class,
                CoreOptions.class,
                HighAvailabilityOptions.class,
                JobManagerOptions.class,
                TaskManagerOptions.class)) {
            for (Field field : holder.getFields()) {
                if (field.get(null) instanceof ConfigOption<?> option && options.remove(option.key()) != null) {
                    assertThat(configuration.getOptional(option)).isPresent();
                }
            }
        }
        assertThat(options).as("options that Flink does not know").isEmpty();
    }

    @Test
    void kafkaTakesTheBrokersProperties() {
        Properties properties = new Properties();
        texts(services.at("/kafka/environment"))
                .forEach((name, value) -> properties.put(
                        name.substring("KAFKA_".length())
                                .toLowerCase(Locale.ROOT)
                                .replace('_', '.'),
                        value));
        assertThat(new KafkaConfig(properties, false).values().keySet()).containsAll(properties.stringPropertyNames());
    }

    @Test
    void composeAcceptsItsFile() throws IOException, InterruptedException {
        Process compose = new ProcessBuilder(
                        Installed.program("docker-compose").toString(), "--file", COMPOSE.toString(), "config")
                .redirectErrorStream(true)
                .start();
        String output = new String(compose.getInputStream().readAllBytes(), UTF_8);
        assertThat(compose.waitFor()).as(output).isZero();
        assertThat(output).contains("dev.laggard.job.Main");
    }
}
