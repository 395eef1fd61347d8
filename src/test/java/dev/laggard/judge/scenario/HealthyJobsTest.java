package dev.laggard.judge.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class HealthyJobsTest {
    private static Scenario job(Fault... events) {
        return Scenario.fsdp(4).gpusPerNode(2).seconds(400).with(events);
    }

    static Stream<Named<Scenario>> healthyJobs() {
        return Stream.of(
                named("plain data parallel", Scenario.ddp(4)),
                named("reclaimed NVLink records", Scenario.megatron(4, 4, 1)),
                named("sampled receives", Scenario.megatron(4, 2, 4)),
                named("uneven pipeline stages", Scenario.megatron(4, 2, 4).lastStage(1.35)),
                named("uneven batches", job().unevenBatches(0.2).seconds(1_800)),
                named("garbage collection", job().gcChance(0.05).seconds(1_200)),
                named(
                        "garbage collection with a fast CPU",
                        Scenario.fsdp(2).runAhead(50).gcChance(0.03).seconds(3_600)),
                named(
                        "everyone slowing together",
                        job(Fault.everyoneSlows(1.6).at(100).until(250))),
                named("warm-up", job().warmUp(90)),
                named("long steps", Scenario.ddp(4).step(150).seconds(2_000)),
                named("sparse heartbeats", job().heartbeat(60)),
                named("CUDA graphs", job().cudaGraphsFrom(30)),
                named(
                        "records lost under CUDA graphs, then everyone slows",
                        Scenario.megatron(4, 2, 2)
                                .gpusPerNode(2)
                                .microbatches(4)
                                .step(30)
                                .detailed()
                                .cudaGraphsFrom(75)
                                .seconds(2_400)
                                .with(
                                        Fault.telemetryOutage(0).at(600).until(840),
                                        Fault.everyoneSlows(1.3).at(1_700))),
                named(
                        "wrong clocks",
                        job().clockSpread(0.8).clockError(1, 3_600).clockError(2, -95)),
                named(
                        "short checkpoints",
                        job(
                                Fault.checkpoint(0, 40).at(60),
                                Fault.checkpoint(0, 40).at(200))),
                named(
                        "a declared pause",
                        job(
                                Fault.pauseNotice(240).at(60),
                                Fault.checkpoint(0, 200).at(60))),
                named("a clean end", job(Fault.finish().at(90))),
                named("a restart", job(Fault.finish().at(90), Fault.restart().at(130))),
                named("idle workers removed", job(Fault.idleWorkersRemoved(2).at(120))),
                named(
                        "a node's telemetry lost",
                        job(Fault.telemetryOutage(2).at(60).until(260))),
                named(
                        "a node's telemetry delayed",
                        job(Fault.telemetryDelay(2).at(60).until(260))),
                named("no tap", job().withoutTap()),
                named("no pulses", job(Fault.finish().at(200)).withoutPulses()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("healthyJobs")
    void raiseNoAlarmWithEitherOfCommasSettings(Scenario scenario) {
        Judged plain = new Judged(scenario);
        Judged detailed = new Judged(scenario.detailed());

        assertThat(plain.findings).isNotEmpty();
        assertThat(plain.alarms()).as("default settings").isEmpty();
        assertThat(detailed.alarms()).as("detailed settings").isEmpty();
    }

    @Test
    void aLongCheckpointSeenBeforeIsAllowedAgainEvenAfterARestart() {
        Judged judged = new Judged(job(
                        Fault.checkpoint(0, 120).at(60),
                        Fault.checkpoint(0, 120).at(260),
                        Fault.finish().at(420),
                        Fault.restart().at(460),
                        Fault.checkpoint(0, 120).at(560))
                .seconds(760));

        assertThat(judged.of(Kind.STALLED_RANK)).isNotEmpty().allMatch(finding -> judged.seconds(finding) < 200);
    }

    @Test
    void anOverloadedStageIsAFindingAboutTheJob() {
        Finding finding = new Judged(Scenario.megatron(6, 2, 3).lastStage(1.4).detailed()).first(Kind.OVERLOADED_STAGE);

        assertThat(finding.nodes()).isEmpty();
    }

    @Test
    void unevenBatchesAreAFindingAboutTheJob() {
        Finding finding = new Judged(job().unevenBatches(0.2).detailed()).first(Kind.UNEVEN_WORKLOAD);

        assertThat(finding.nodes()).isEmpty();
    }

    @Test
    void processesThatRebuiltTheirCommunicatorsWhileUnheardAreTheSameProcesses() {
        Scenario job = Scenario.recommender(2).full().step(8).rebuildEvery(100).seconds(240);
        Judged judged = new Judged(job.with(Fault.telemetryOutage(1).at(80).until(181)));

        assertThat(judged.alarms()).isEmpty();
        assertThat(judged.of(Kind.NODE_NOT_REPORTING))
                .filteredOn(finding -> judged.seconds(finding) > 181)
                .extracting(finding -> finding.incident().state())
                .containsExactly(Finding.State.CLEARED);
    }

    @Test
    void aSilentNodeOfARunningJobIsAGapInTelemetry() {
        Judged judged = new Judged(job(Fault.telemetryOutage(2).at(60).until(260)));

        Finding finding = judged.first(Kind.NODE_NOT_REPORTING);
        assertThat(Judged.hosts(finding)).containsExactly("gpu-2");
        assertThat(judged.seconds(judged.clearing(finding))).isBetween(260.0, 300.0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void aNodeThatFallsSilentBeforeLongStepsAreKnownIsOneGapInTelemetry(int seed) {
        Judged judged = new Judged(Scenario.megatron(2, 2, 1)
                .gpusPerNode(4)
                .microbatches(4)
                .runAhead(12)
                .step(150)
                .detailed()
                .seed(seed)
                .seconds(900)
                .with(Fault.telemetryOutage(1).at(330 + seed).until(800)));

        assertThat(judged.alarms()).isEmpty();
        assertThat(judged.seconds(judged.clearing(judged.first(Kind.NODE_NOT_REPORTING))))
                .isGreaterThan(800);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void aGpuWithinTheLeastExcessIsNotNamedForComingLast(int seed) {
        Judged judged = new Judged(Scenario.megatron(4, 2, 1)
                .gpusPerNode(2)
                .runAhead(3)
                .seed(seed)
                .seconds(1_800)
                .with(Fault.slowGpu(0, 1.015).at(0)));

        assertThat(judged.alarms()).isEmpty();
    }

    @Test
    void aWrongClockIsNamed() {
        Finding finding = new Judged(job().clockError(1, 3_600)).first(Kind.WRONG_CLOCK);

        assertThat(Judged.hosts(finding)).containsExactly("gpu-1");
    }
}
