package dev.laggard.judge.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.simulate.Scenarios;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HangsTest {
    private static Scenario job(Fault... faults) {
        return Scenario.fsdp(4).with(faults);
    }

    @Test
    void aStalledRankIsNamedWithWhoWaitsForItAndWhatItCost() {
        Judged judged = new Judged(job(Fault.stall(9).at(61)));

        Finding finding = judged.first(Kind.STALLED_RANK);
        assertThat(judged.seconds(finding)).isBetween(121.0, 141.0);
        assertThat(judged.blamed()).containsExactly("gpu-2");
        assertThat(finding.evidence().waits()).anyMatch(wait -> wait.awaited().rank() == 9);
        assertThat(finding.action()).isNotEqualTo(Action.DRAIN);
        assertThat(finding.cost().lostMicros()).isCloseTo(judged.run.lostMicros(finding.time()), withinPercentage(15));
    }

    @ParameterizedTest
    @ValueSource(doubles = {60, 60.3, 60.6, 60.9, 61.2, 61.5, 61.8})
    void aStallAnywhereInAPipelinesStepBlamesNoNeighbour(double at) {
        Judged judged = new Judged(
                Scenario.megatron(6, 4, 3).seconds(150).with(Fault.stall(9).at(at)));

        assertThat(judged.blamed()).containsExactly("gpu-2");
    }

    @Test
    void frequentHeartbeatsAndAShortTimeoutNameAStallInFifteenSeconds() {
        Judged judged = new Judged(
                Map.of("hang.stall-timeout", "10s"), job(Fault.stall(9).at(61)).heartbeat(1));

        assertThat(judged.seconds(judged.first(Kind.STALLED_RANK))).isBetween(71.0, 76.0);
        assertThat(judged.blamed()).containsExactly("gpu-2");
    }

    @Test
    void theStuckCallsOwnLateRecordsDoNotLengthenTheTimeout() {
        Scenario job =
                Scenario.moe(2).allToAllOnly().full().heartbeat(1).seconds(100).seed(2);
        Judged judged = new Judged(
                Map.of("hang.stall-timeout", "10s"), job.with(Fault.stall(5).at(61)));

        assertThat(judged.of(Kind.STALLED_RANK)).isNotEmpty();
    }

    @Test
    void aStallThatEndsIsCleared() {
        Judged judged = new Judged(job(Fault.stall(9).at(61).until(170)).seconds(220));

        assertThat(judged.seconds(judged.clearing(judged.first(Kind.STALLED_RANK))))
                .isBetween(170.0, 190.0);
    }

    @Test
    void aKnownCheckpointDoesNotSlowTheVerdictOnAnotherRank() {
        Judged judged = new Judged(
                job(Fault.checkpoint(0, 120).at(50), Fault.stall(9).at(250)).seconds(330));

        assertThat(judged.blamed()).contains("gpu-2");
    }

    @Test
    void aRankThatCallsAnotherOperationIsNamed() {
        Judged judged = new Judged(job(Fault.mismatch(9).at(61)));

        assertThat(Judged.hosts(judged.first(Kind.STALLED_RANK))).containsExactly("gpu-2");
    }

    @Test
    void aMismatchBetweenTwoRanksDoesNotBlameTheNextStage() {
        Judged judged = new Judged(
                Scenario.megatron(2, 2, 2).runAhead(0).with(Fault.mismatch(2).at(61)));

        assertThat(judged.of(Kind.STALLED_RANK)).isNotEmpty();
        assertThat(judged.blamed()).doesNotContain("gpu-1");
    }

    @Test
    void aHungFabricBlamesNobody() {
        Judged judged =
                new Judged(Scenario.ddp(4).runAhead(50).with(Fault.fabricHang().at(61)));

        assertThat(judged.of(Kind.STALLED_RANK)).isNotEmpty();
        assertThat(judged.blamed()).isEmpty();
    }

    @Test
    void aCrashIsNamedAndThoseWhoWaitForItAreNotAlsoStalled() {
        Judged judged = new Judged(job(Fault.crash(9).at(61)));

        assertThat(judged.seconds(judged.first(Kind.MISSING_HEARTBEAT))).isBetween(61.0, 81.0);
        assertThat(judged.blamed()).containsExactly("gpu-2");
        assertThat(judged.of(Kind.STALLED_RANK)).isEmpty();
    }

    @Test
    void aLostNodeIsNamed() {
        Judged judged = new Judged(job(Fault.nodeLoss(2).at(61)));

        assertThat(judged.seconds(judged.first(Kind.MISSING_HEARTBEAT))).isBetween(61.0, 105.0);
        assertThat(judged.blamed()).containsExactly("gpu-2");
    }

    @Test
    void aCrashKeepsItsVerdictThroughTeardownAndClearsAtTheRestart() {
        Judged judged = new Judged(
                job(Fault.crash(9).at(61), Fault.kill().at(80), Fault.restart().at(130))
                        .seconds(220));

        assertThat(judged.blamed()).containsExactly("gpu-2");
        assertThat(judged.of(Kind.MISSING_COMMUNICATOR)).isEmpty();
        assertThat(judged.seconds(judged.clearing(judged.first(Kind.MISSING_HEARTBEAT))))
                .isBetween(130.0, 190.0);
    }

    @Test
    void aKilledJobVanishesWithNobodyBlamed() {
        Judged judged = new Judged(job(Fault.kill().at(61)));

        assertThat(judged.first(Kind.MISSING_COMMUNICATOR).nodes()).hasSize(4);
        assertThat(judged.blamed()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 20, 40, 60})
    void aCancelledJobNeverAdvisesADrain(int seconds) {
        Judged judged = new Judged(
                job(Fault.cancel(seconds).at(61)).hardware().seed(seconds).seconds(240));

        assertThat(judged.alarms()).isNotEmpty();
        assertThat(judged.findings).extracting(Finding::action).doesNotContain(Action.DRAIN);
    }

    @Test
    void aHangIsFoundWhileAnotherJobOfTheWorkloadRunsOn() {
        Judged judged = new Judged(job(Fault.stall(9).at(61)), Scenario.ddp(2).seed(2));

        assertThat(judged.first(Kind.STALLED_RANK).nodes())
                .extracting(Suspect::instance)
                .containsExactly(judged.run.instance(2));
    }

    @Test
    void theDemoShowsAHotGpuAndThenAStallElsewhere() {
        Judged judged = new Judged(Scenarios.demo());

        assertThat(judged.blamed()).containsExactly("gpu-5", "gpu-2");
        assertThat(judged.first(Kind.STRAGGLERS).nodes().get(0).hardware()).isNotEmpty();
        assertThat(Judged.hosts(judged.first(Kind.STALLED_RANK))).containsExactly("gpu-2");
    }
}
