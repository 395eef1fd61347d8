package dev.laggard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.simulate.Fault;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulateCommandTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    private int simulate(String arguments) {
        String[] all = Stream.concat(Stream.of("simulate", folder.toString()), Stream.of(arguments.split(" ")))
                .toArray(String[]::new);
        return Laggard.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(all);
    }

    @Test
    void writesTheChosenShapeAndSaysWhereTheFaultIs() {
        int exit = simulate("--nodes 6 --gpus-per-node 2 --tensor 2 --pipeline 3 --duration 30s --clock-error 1=-90s "
                + "--fault slow-gpu:rank=7,factor=1.3,at=10s");

        assertThat(exit).isZero();
        assertThat(folder.toFile().list()).hasSize(6);
        assertThat(out.toString()).contains("12 ranks on 6 nodes, tensor 2 x pipeline 3 x data 2");
        String instance = out.toString().replaceAll("(?s).*slow-gpu is on instance (\\d+).*", "$1");
        assertThat(folder.resolve(instance).resolve("node.txt")).content().contains("\"host\":\"gpu-3\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --overlap --cpu-bound --algorithm nvls_tree --full | DDP, overlapped, CPU-bound, nvls_tree, full settings
            --hsdp --groups-of 8 --sockets                     | HSDP in shards of 8, overlapped, sockets, default
            --pipeline 2 --context 2 --interleave 2            | tensor 1 x context 2 x pipeline 2 x data 4, interleaved
            --moe --hidden-all-to-all --detailed               | groups of 16, overlapped, all-to-all unrecorded, detailed
            --recommender --groups-of 2 --all-to-all-only      | recommender in groups of 2, overlapped, all-to-all only
            """)
    void playsEachKindOfJob(String arguments, String description) {
        assertThat(simulate(arguments + " --duration 10s")).isZero();

        assertThat(out.toString()).contains(description);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            --fault slow:rank=1                       | unknown type; expected one of slow-gpu,
            --fault slow-gpu:rank=1                   | 'factor' is missing; write it like slow-gpu:rank=1,factor=1.5
            --fault slow-gpu:rank=1,factor=fast       | factor 'fast' is not a number
            --fault slow-gpu:rank=16,factor=2         | the rank is 16; expected 0 to 15
            --fault crash:rank=1,at=60                | at '60' is not a duration such as 10s
            --fault crash:rank=1,until=1m             | it takes no 'until'
            --fault crash:rank=1,rank=2               | 'rank=2' is not a new key=value
            --fault kill:at=1h                        | the start in seconds is 3600; expected 0 to 180
            --fault stall:rank=1,at=1m,until=30s      | it must end after it starts
            --nodes 1 --fault slow-nic:rank=0,factor=3 | sends nothing large over the network
            --tensor 3                                | 16 ranks do not divide
            --fsdp --pipeline 2                       | --fsdp does not go with
            --moe --recommender                       | --moe does not go with --recommender
            --groups-of 4                             | --groups-of needs
            --moe --groups-of 3                       | 16 replicas do not divide into groups of 3
            --pipeline 4 --interleave 2 --gpipe       | interleaving needs a 1F1B pipeline
            --hidden-all-to-all                       | only mixtures of experts and recommenders
            --fault hot-expert:rank=1,factor=2        | this job has no experts
            --nodes 1 --fault slow-uplink:node=0,factor=2 | all the nodes are in one rack
            --fault slow-gpu:rank=1,factor=2,every=9s | 'lasting' is missing
            --fault slow-nic:rank=1,factor=2,every=9s,lasting=9s | less than its period
            --fault crash:rank=1,one-step-in=8        | it takes no 'one-step-in'
            --nodes 4096 --layers 10000               | use fewer ranks, layers or microbatches
            --nodes 0                                 | the number of nodes is 0
            --step 0s                                 | the step in seconds is 0
            --jitter NaN                              | the jitter is NaN
            --duration soon                           | --duration: 'soon' is not a duration
            --topic telemetry                         | either a folder
            """)
    void refusesWhatCannotBeSimulatedAndSaysWhy(String arguments, String cause) {
        assertThat(simulate(arguments)).isEqualTo(2);

        assertThat(err.toString()).contains(cause).hasLineCount(1);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void helpNamesEveryFault() {
        assertThat(simulate("--help")).isZero();

        assertThat(out.toString())
                .contains(Stream.of(Fault.Type.values()).map(Fault.Type::label).toList());
    }

    @Test
    void aPrintedFaultCanBeTypedBack() {
        List<Fault> faults = List.of(
                Fault.slowHost(3, 0.25).at(61.5).until(120),
                Fault.slowNode(2, 1.3),
                Fault.slowNic(2, 4).bursts(30, 7.5),
                Fault.slowGpu(2, 2).oneStepIn(8).at(20),
                Fault.idleWorkersRemoved(2).at(30),
                Fault.kill().at(9));

        assertThat(faults)
                .allSatisfy(fault -> assertThat(Fault.parse(fault.toString())).isEqualTo(fault));
    }
}
