package dev.laggard.simulate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laggard.decode.MessageDecoder;
import dev.laggard.settings.UserException;
import dev.laggard.telemetry.Batch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class OutputsTest {
    static Stream<Simulation> simulations() {
        return Stream.of(
                        Scenario.moe(2)
                                .full()
                                .unevenSplits(0.3)
                                .rebuildEvery(15)
                                .jsonHeartbeats()
                                .with(Fault.abort().at(40)),
                        Scenario.recommender(2)
                                .sockets()
                                .monitorEvery(2)
                                .torchrun()
                                .with(Fault.exception(1).at(30)),
                        Scenario.hsdp(3)
                                .full()
                                .algorithm(Algorithm.NVLS_TREE)
                                .evaluations(10, 4)
                                .with(Fault.xid(1).at(30)),
                        Scenario.megatron(4, 2, 2)
                                .context(2)
                                .interleave(2)
                                .overlap()
                                .full()
                                .oldNccl()
                                .with(Fault.finish().at(20)),
                        Scenario.ddp(2)
                                .gpusPerNode(1)
                                .overlap()
                                .cpuBound()
                                .step(0.2)
                                .layers(300)
                                .full()
                                .with(Fault.finish().at(8)),
                        Scenario.megatron(4, 2, 2)
                                .detailed()
                                .with(Fault.hotGpu(3, 1.5), Fault.pauseNotice(9).at(20)),
                        Scenario.megatron(3, 4, 3)
                                .gpipe()
                                .platform(Platform.RAY)
                                .with(Fault.finish().at(30)),
                        Scenario.fsdp(2)
                                .jsonHeartbeats()
                                .clockError(1, -3_600)
                                .with(Fault.finish().at(30)),
                        Scenario.ddp(2)
                                .platform(Platform.NONE)
                                .with(
                                        Fault.nodeLoss(1).at(15),
                                        Fault.restart().at(25),
                                        Fault.mismatch(1).at(30)))
                .map(scenario -> scenario.seconds(50).build());
    }

    @ParameterizedTest
    @MethodSource("simulations")
    void batchesAreWhatTheDecoderMakesOfTheMessages(Simulation simulation) {
        List<Batch> decoded = new ArrayList<>();
        MessageDecoder decoder = new MessageDecoder();
        for (AgentMessage message : simulation.messages()) {
            decoder.decode(message.delivered(), decoded::add, letter -> {
                throw new AssertionError(letter.cause());
            });
        }

        assertThat(simulation.batches()).isNotEmpty().containsExactlyElementsOf(decoded);
        assertThat(decoded).extracting(Batch::arrival).isSorted().allMatch(time -> time < simulation.endMicros());
    }

    @Test
    void aCaptureHoldsTheLinesOfTheMessagesAndSomeHalfWrittenOnes(@TempDir Path folder) throws IOException {
        Simulation simulation = Scenario.fsdp(2).seconds(40).build();
        Map<String, String> sent = new HashMap<>();
        for (AgentMessage message : simulation.messages()) {
            String[] parts = new String(message.body(), StandardCharsets.UTF_8).split("\n", 2);
            if (parts[1].contains("\"COLL\"")) {
                String pid = parts[0].replaceAll(".*\"pid\":(\\d+).*", "$1");
                sent.merge(message.key() + "/latency-" + pid + ".txt", parts[1], String::concat);
            }
        }

        simulation.writeCapture(folder);

        List<String> rests = new ArrayList<>();
        for (Map.Entry<String, String> file : sent.entrySet()) {
            String written = Files.readString(folder.resolve(file.getKey()));
            assertThat(written).startsWith(file.getValue());
            rests.add(written.substring(file.getValue().length()));
        }
        assertThat(rests).hasSize(8).contains("").anyMatch(rest -> rest.startsWith("{") && !rest.contains("\n"));
        assertThat(folder.resolve(simulation.instance(1) + "/node.txt"))
                .content()
                .contains("gpu-1", "\"NODE\"");
    }

    @Test
    void theSeedDecidesTheRun() {
        Scenario scenario = Scenario.ddp(2).seconds(30);

        List<Batch> first = new Heard(scenario.seed(5)).batches;

        assertThat(new Heard(scenario.seed(5)).batches).isEqualTo(first);
        assertThat(new Heard(scenario.seed(6)).batches).isNotEqualTo(first);
    }

    @Test
    void aFolderWithFilesIsLeftAlone(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("thesis.tex"), "years of work");

        assertThatThrownBy(() -> Scenario.ddp(2).build().writeCapture(folder))
                .isInstanceOf(UserException.class)
                .hasMessageContaining("new or empty folder");
        assertThat(folder.toFile().list()).containsExactly("thesis.tex");
    }
}
