package dev.laggard.benchmarks.accuracy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What about one random job in a thousand runs into, where an innocent node looks most like a culprit. */
class RareJobsTest {
    private static Trial trial(Section section, Scenario scenario, Fault... faults) {
        Trouble trouble = section.hangs() ? Trouble.STALL : Trouble.NONE;
        return new Trial(
                section,
                0,
                Profile.DEFAULT,
                scenario.with(faults).build(),
                Shape.SERIAL_MEGATRON,
                trouble,
                List.of(faults),
                2,
                false,
                "");
    }

    static Stream<Named<Trial>> stalls() {
        return Stream.of(
                named(
                        "a stall after the last tensor-parallel call of a step",
                        trial(
                                Section.FAST_STALLS,
                                Scenario.megatron(8, 2, 4)
                                        .gpusPerNode(8)
                                        .seed(2038723600163228338L)
                                        .seconds(105)
                                        .runAhead(3)
                                        .jitter(0.01990246649717953)
                                        .detailed()
                                        .heartbeat(1)
                                        .clockSpread(0.5276196305213006),
                                Fault.stall(37).at(59.94253457428634))),
                named(
                        "a victim that waits for its tensor-parallel partner",
                        trial(
                                Section.FAST_STALLS,
                                Scenario.megatron(16, 2, 2)
                                        .gpusPerNode(2)
                                        .seed(2307843884521918642L)
                                        .seconds(101)
                                        .gpipe()
                                        .lastStage(1.064813177813892)
                                        .jitter(0.028426099226485545)
                                        .warmUp(3.053463472541122)
                                        .detailed()
                                        .heartbeat(1),
                                Fault.stall(30).at(55.52385677174426))),
                named(
                        "a stuck fabric that leaves a rank between those ahead and those behind",
                        trial(
                                Section.HANGS,
                                Scenario.megatron(16, 2, 4)
                                        .seed(959726504319825164L)
                                        .seconds(172)
                                        .gpipe()
                                        .runAhead(12)
                                        .jitter(0.02146551612941566)
                                        .detailed(),
                                Fault.fabricHang().at(51.538293414943396))),
                named(
                        "a stuck fabric that leaves most of a communicator behind",
                        trial(
                                Section.HANGS,
                                Scenario.megatron(32, 1, 8)
                                        .gpusPerNode(2)
                                        .seed(-8659541813034430231L)
                                        .seconds(175)
                                        .step(4)
                                        .microbatches(8)
                                        .jitter(0.009869142524419892)
                                        .unevenBatches(0.025436942207072093),
                                Fault.fabricHang().at(54.47405932358245))));
    }

    @ParameterizedTest
    @MethodSource("stalls")
    void theStallIsReportedAndNoInnocentIsNamed(Trial trial) {
        List<Finding> findings = new ArrayList<>();

        Result result = Result.of(trial, false, findings::add);

        assertThat(findings).anyMatch(finding -> finding.kind() == Kind.STALLED_RANK);
        assertThat(result.ours().innocents()).isZero();
    }

    static Stream<Named<Trial>> chances() {
        return Stream.of(
                named(
                        "five garbage collections in a row on one of two replicas",
                        trial(
                                Section.HEALTHY,
                                Scenario.megatron(2, 4, 1)
                                        .seed(7983757263145366394L)
                                        .seconds(14_400)
                                        .step(4)
                                        .runAhead(0)
                                        .jitter(0.007349293795771743)
                                        .gcChance(0.02346273013213569)
                                        .warmUp(3.706964473745493))),
                named(
                        "uneven batches that fall on one of two replicas in a job's first steps",
                        trial(
                                Section.HEALTHY,
                                Scenario.megatron(2, 4, 1)
                                        .seed(-325757083645586612L)
                                        .seconds(6_600)
                                        .runAhead(12)
                                        .jitter(0.009913230903767296)
                                        .unevenBatches(0.08561355330961982),
                                Fault.finish().at(2_173.36),
                                Fault.restart().at(2_209.36),
                                Fault.finish().at(6_200.208),
                                Fault.restart().at(6_236.208))));
    }

    @ParameterizedTest
    @MethodSource("chances")
    void chanceIsNoStraggler(Trial trial) {
        assertThat(Result.of(trial, false, finding -> {}).mistakes()).isEmpty();
    }
}
