package dev.laggard.job.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.job.Embedded;
import dev.laggard.job.file.JobFile;
import dev.laggard.transport.kafka.TestKafka;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.state.StateBackendFactory;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Submits the job as {@code flink run} does, and asks the cluster which state backend it got. */
class StateBackendIT {
    /** Stands for a backend such as RocksDB. */
    public static final class Other extends HashMapStateBackend implements StateBackendFactory<Other> {
        private static final long serialVersionUID = 1;

        @Override
        public Other createFromConfig(ReadableConfig config, ClassLoader loader) {
            return this;
        }

        @Override
        public String getName() {
            return "other";
        }
    }

    @ParameterizedTest
    @CsvSource({
        "OTHER, parallelism.default: 1, HashMapStateBackend",
        "hashmap, state.backend.type: OTHER, other",
        "hashmap, state.backend: OTHER, other"
    })
    void stateIsOnTheHeapUnlessTheJobFileSaysOtherwise(String clusterDefault, String option, String expected)
            throws Exception {
        Configuration clusterOptions = Embedded.configuration()
                .set(StateBackendOptions.STATE_BACKEND, clusterDefault.replace("OTHER", Other.class.getName()));
        String text = """
                version: 1
                sources: {in: {type: kafka, bootstrap-servers: "%1$s", topics: %2$s, time: replay}}
                sinks: {out: {type: kafka, bootstrap-servers: "%1$s", topic: %3$s}}
                flink: {%4$s}
                """.formatted(
                        TestKafka.broker().address(),
                        TestKafka.plainTopic(1),
                        TestKafka.plainTopic(1),
                        option.replace("OTHER", Other.class.getName()));
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(new Configuration(clusterOptions));
        LiveJob.attach(env, JobFile.parse(text, "job.yaml", Map.of()));
        JobGraph graph = env.getStreamGraph().getJobGraph();

        try (var cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(clusterOptions)
                .build())) {
            cluster.start();
            cluster.submitJob(graph).join();
            var backend = Jobs.until(
                    () -> cluster.getExecutionGraph(graph.getJobID()).join().getStateBackendName(),
                    name -> name.filter(given -> !given.equals("Unknown")).isPresent());
            assertThat(backend).contains(expected);
        }
    }
}
