package dev.laggard.judge.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Named.named;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class StragglersTest {
    private static final Fault SLOW_GPU = Fault.slowGpu(9, 1.3).at(60);

    /** In each, gpu-2 is at fault from 60 s. */
    static Stream<Named<Scenario>> slowJobs() {
        return Stream.of(
                named("a slow GPU", Scenario.ddp(4).with(SLOW_GPU)),
                named(
                        "a slow GPU behind a fast CPU",
                        Scenario.ddp(4).runAhead(50).detailed().with(SLOW_GPU)),
                named(
                        "a slow GPU among wrong clocks",
                        Scenario.fsdp(4).clockSpread(0.8).detailed().with(SLOW_GPU)),
                named(
                        "a slow GPU among uneven batches",
                        Scenario.fsdp(4).unevenBatches(0.08).detailed().with(SLOW_GPU)),
                named(
                        "a slow GPU in a tensor group",
                        Scenario.megatron(4, 4, 1).detailed().with(SLOW_GPU)),
                named(
                        "a slow GPU in a 1F1B pipeline",
                        Scenario.megatron(8, 2, 4).detailed().with(SLOW_GPU)),
                named(
                        "a slow GPU in a GPipe pipeline",
                        Scenario.megatron(8, 2, 4).gpipe().detailed().with(SLOW_GPU)),
                named(
                        "a slow GPU under CUDA graphs",
                        Scenario.ddp(4).cudaGraphsFrom(20).detailed().with(SLOW_GPU)),
                named(
                        "a slow node beside a heavy stage",
                        Scenario.megatron(9, 4, 3)
                                .lastStage(1.2)
                                .detailed()
                                .with(Fault.slowNode(2, 1.5).at(60))),
                named(
                        "a slow data loader",
                        Scenario.fsdp(4).with(Fault.slowHost(9, 0.4).at(60))),
                named("a slow NIC", Scenario.fsdp(4).with(Fault.slowNic(9, 4).at(60))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("slowJobs")
    void onlyTheCulpritIsNamedAndItsCostIsNearTheTruth(Scenario scenario) {
        Judged judged = new Judged(scenario.seconds(330));

        assertThat(judged.seconds(judged.first(Kind.STRAGGLERS))).isBetween(60.0, 110.0);
        assertThat(judged.blamed()).containsExactly("gpu-2");
        List<Finding> all = judged.of(Kind.STRAGGLERS);
        Finding last = all.get(all.size() - 1);
        assertThat(last.cost().lostMicros()).isCloseTo(judged.run.lostMicros(last.time()), withinPercentage(15));
    }

    @Test
    void aJobThatWasSlowFromItsFirstStepIsCaught() {
        Judged judged = new Judged(Scenario.ddp(4).with(Fault.slowGpu(4, 1.25)));

        assertThat(judged.seconds(judged.first(Kind.STRAGGLERS))).isLessThan(60);
        assertThat(judged.blamed()).containsExactly("gpu-1");
    }

    @Test
    void aSlowLinkIsPlacedAtItsEndsAsANetworkFault() {
        Judged judged = new Judged(Scenario.ddp(4).with(Fault.slowLink(9, 3).at(60)));

        assertThat(judged.first(Kind.STRAGGLERS).nodes().get(0).slowness().cause())
                .isEqualTo(Suspect.Cause.NETWORK);
        assertThat(judged.blamed()).contains("gpu-2").isSubsetOf("gpu-2", "gpu-3");
    }

    @Test
    void twoFaultsAreBothNamedEachWithItsCause() {
        Judged judged = new Judged(
                Scenario.fsdp(8).detailed().with(SLOW_GPU, Fault.slowNic(22, 4).at(90)));

        List<Finding> all = judged.of(Kind.STRAGGLERS);
        assertThat(judged.blamed()).containsExactlyInAnyOrder("gpu-2", "gpu-5");
        assertThat(all.get(all.size() - 1).nodes())
                .extracting(node -> node.host() + " " + node.slowness().cause())
                .containsExactlyInAnyOrder("gpu-2 COMPUTE", "gpu-5 NETWORK");
    }

    @Test
    void aRecoveryClearsTheIncident() {
        Judged judged = new Judged(Scenario.fsdp(4).detailed().seconds(240).with(SLOW_GPU.until(130)));

        Finding clearing = judged.clearing(judged.first(Kind.STRAGGLERS));
        long lost = judged.run.lostMicros(judged.run.endMicros());
        assertThat(judged.seconds(clearing)).isBetween(130.0, 200.0);
        assertThat(clearing.cost().lostMicros()).isCloseTo(lost, withinPercentage(15));
        assertThat(clearing.cost().share()).as("the mean share").isCloseTo(lost / 70e6, withinPercentage(30));
    }

    @Test
    void burstsWithAMinuteAndAHalfBetweenThemAreOneIncidentThatStands() {
        Fault burst = Fault.slowGpu(9, 1.8);
        Judged judged = new Judged(Scenario.fsdp(4)
                .detailed()
                .seconds(330)
                .with(
                        burst.at(60).until(80),
                        burst.at(170).until(190),
                        burst.at(280).until(300)));

        assertThat(judged.seconds(judged.first(Kind.STRAGGLERS))).isLessThan(100.0);
        assertThat(judged.of(Kind.NO_STRAGGLERS)).noneMatch(finding -> finding.incident() != null);
    }

    @Test
    void onlyHardwareEvidenceMakesASlowGpuADrain() {
        Judged hot = new Judged(Scenario.ddp(4).with(Fault.hotGpu(9, 1.3).at(60)));
        Judged cool = new Judged(Scenario.ddp(4).hardware().with(SLOW_GPU));

        assertThat(hot.of(Kind.STRAGGLERS)).extracting(Finding::action).contains(Action.DRAIN);
        assertThat(cool.of(Kind.STRAGGLERS))
                .isNotEmpty()
                .extracting(Finding::action)
                .doesNotContain(Action.DRAIN);
    }

    @Test
    void jobsThatShareAWorkloadNameAreJudgedApart() {
        Judged judged = new Judged(
                Scenario.ddp(4).with(SLOW_GPU), Scenario.ddp(4).step(3).seed(2));

        assertThat(judged.of(Kind.STRAGGLERS).stream().flatMap(finding -> finding.nodes().stream()))
                .extracting(Suspect::instance)
                .containsOnly(judged.run.instance(2));
    }
}
