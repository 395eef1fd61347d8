package dev.laggard.judge.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import dev.laggard.verdict.Topic;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Crashes and endings as NCCL, PyTorch and launchers produce them. */
class EndingsTest {
    private static final int AT = 61;

    private static Scenario job(Fault... faults) {
        return Scenario.ddp(4).overlap().full().seconds(150).with(faults);
    }

    private static List<Integer> ranks(Finding finding) {
        return finding.nodes().stream()
                .flatMap(node -> node.processes().stream())
                .map(Suspect.Worker::rank)
                .toList();
    }

    private static List<Kind> hangs(Judged judged) {
        return judged.findings.stream()
                .map(Finding::kind)
                .filter(kind -> kind.topic() == Topic.HANG && kind != Kind.NO_HANG)
                .distinct()
                .toList();
    }

    static Stream<Arguments> failures() {
        Map<String, UnaryOperator<Scenario>> launchers = new TreeMap<>(Map.of(
                "no launcher", job -> job,
                "torchrun", Scenario::torchrun,
                "srun --kill-on-bad-exit", Scenario::killOnBadExit,
                "both, on old NCCL", job -> job.torchrun().killOnBadExit().oldNccl(),
                "srun, and the scheduler's word", job -> job.killOnBadExit().schedulerWord()));
        return Stream.of(
                        Fault.exception(9).at(AT),
                        Fault.crash(9).at(AT),
                        Fault.crash(9).at(3))
                .flatMap(fault -> launchers.entrySet().stream()
                        .map(launcher -> Arguments.of(fault, named(launcher.getKey(), launcher.getValue()))));
    }

    @ParameterizedTest
    @MethodSource("failures")
    void theFirstRankToFailIsNamedAndNoOther(Fault fault, UnaryOperator<Scenario> launcher) {
        Judged judged = new Judged(launcher.apply(job(fault).seconds(fault.at() + 40)));

        assertThat(hangs(judged)).containsExactly(Kind.MISSING_HEARTBEAT);
        assertThat(judged.of(Kind.MISSING_HEARTBEAT)).allSatisfy(finding -> {
            assertThat(ranks(finding)).containsExactly(9);
            assertThat(finding.nextSteps()).noneMatch(step -> step.contains("py-spy"));
        });
    }

    @Test
    void oneOfTwoRanksEndingEarlyIsNamed() {
        Judged judged = new Judged(Scenario.ddp(2)
                .gpusPerNode(1)
                .full()
                .seconds(100)
                .with(Fault.exception(1).at(AT)));

        assertThat(ranks(judged.first(Kind.MISSING_HEARTBEAT))).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAbortOfAllRanksIsToldFromACleanEnd(boolean oldNccl) {
        UnaryOperator<Scenario> nccl = job -> oldNccl ? job.oldNccl() : job;
        Judged aborted = new Judged(nccl.apply(job(Fault.abort().at(AT)).seconds(90)));
        Judged finished = new Judged(nccl.apply(job(Fault.finish().at(AT)).seconds(90)));

        assertThat(hangs(aborted)).containsExactly(Kind.MISSING_COMMUNICATOR);
        assertThat(aborted.first(Kind.MISSING_COMMUNICATOR).message()).contains("aborted");
        assertThat(hangs(finished)).isEmpty();
        assertThat(finished.of(Kind.NO_HANG))
                .last()
                .extracting(Finding::message)
                .isEqualTo("The job ended cleanly.");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 20, 60})
    void aCancellationThatTheSchedulerReportsOpensNothing(int seconds) {
        Judged judged = new Judged(job(Fault.cancel(seconds).at(AT)).schedulerWord());

        assertThat(hangs(judged)).isEmpty();
        assertThat(judged.of(Kind.NO_HANG))
                .last()
                .extracting(Finding::message)
                .asString()
                .contains("was cancelled");
    }

    @Test
    void oneOfTwoRanksIsNamedIfItLeavesTheOtherStuckInASend() {
        Scenario pair = Scenario.moe(2).gpusPerNode(1).full().seconds(140).seed(4);

        assertThat(new Judged(pair.with(Fault.exception(1).at(AT))).blamed()).containsExactly("gpu-1");
    }

    @Test
    void aLevelCloseIsNamedSoonIfItsSiblingsAreThenKilled() {
        Judged judged = new Judged(Scenario.moe(3)
                .allToAllOnly()
                .full()
                .torchrun()
                .seconds(90)
                .with(Fault.exception(5).at(AT)));

        assertThat(ranks(judged.first(Kind.MISSING_HEARTBEAT))).containsExactly(5);
    }

    @Test
    void aKilledSiblingWhoseRecordsEndAtItsOnlyHeartbeatDidNotLeaveFirst() {
        Scenario pipeline =
                Scenario.megatron(4, 1, 4).context(4).layers(10).overlap().runAhead(12);
        Judged judged = new Judged(pipeline.full()
                .torchrun()
                .seconds(20)
                .seed(6)
                .with(Fault.crash(13).at(3.6)));

        assertThat(ranks(judged.first(Kind.MISSING_HEARTBEAT))).containsExactly(13);
    }

    @Test
    void aMonitoringThreadsLastCallDoesNotMakeACleanEndAnAbort() {
        Scenario job = Scenario.recommender(2).full().step(30).runAhead(50).withoutStepSync();

        assertThat(hangs(new Judged(
                        job.monitorEvery(1).seconds(200).with(Fault.finish().at(130)))))
                .isEmpty();
    }

    @Test
    void aCallThatCommaGaveUpOnEarlyInTheLastStepDoesNotMakeACleanEndAnAbort() {
        Scenario job = Scenario.megatron(2, 1, 4)
                .overlap()
                .gpipe()
                .full()
                .runAhead(Scenario.WHOLE_STEP)
                .cpuLoad(0.3)
                .step(150);

        assertThat(hangs(new Judged(
                        job.rebuildEvery(150).seconds(700).with(Fault.finish().at(500)))))
                .isEmpty();
    }

    @Test
    void withLongStepsOnlyCallsThatWereCutOffShowAnAbort() {
        Scenario finished = Scenario.fsdp(2)
                .full()
                .step(30)
                .runAhead(50)
                .rebuildEvery(120)
                .seconds(320)
                .seed(6);
        Scenario aborted = Scenario.fsdp(2).full().step(8).seconds(130);

        assertThat(hangs(new Judged(finished.with(Fault.finish().at(220))))).isEmpty();
        assertThat(hangs(new Judged(aborted.with(Fault.abort().at(101))))).containsExactly(Kind.MISSING_COMMUNICATOR);
    }

    @Test
    void recordsLostInAnEarlierGapDoNotMakeACleanEndACrash() {
        Scenario job = Scenario.ddp(2)
                .gpusPerNode(1)
                .full()
                .oldNccl()
                .rareAllReduceEvery(100)
                .seconds(200);

        assertThat(hangs(new Judged(job.with(
                        Fault.telemetryOutage(0).at(80).until(140),
                        Fault.finish().at(170)))))
                .isEmpty();
    }

    @Test
    void aWedgedGpuIsPlacedByTheBytesThatItHasNotPosted() {
        Judged judged = new Judged(job(Fault.wedge(9).at(AT)).runAhead(Scenario.WHOLE_STEP));

        Finding finding = judged.first(Kind.STALLED_RANK);
        assertThat(ranks(finding)).containsExactly(9);
        assertThat(finding.evidence().statements().get(0)).contains("has not reached the stuck call");
        assertThat(finding.action()).isEqualTo(Action.RESTART);
    }

    @Test
    void aWedgedGpuIsPlacedOnceSmallCallsHaveMadeTheTotalsDrift() {
        Scenario job =
                Scenario.ddp(2).full().runAhead(Scenario.WHOLE_STEP).step(0.5).seconds(400);

        assertThat(ranks(new Judged(job.with(Fault.wedge(6).at(320))).first(Kind.STALLED_RANK)))
                .containsExactly(6);
    }

    @Test
    void aStuckFabricNamesNobodyInAPipeline() {
        Scenario job = Scenario.megatron(2, 1, 4)
                .overlap()
                .interleave(2)
                .runAhead(6)
                .full()
                .seconds(150);

        Judged judged = new Judged(job.with(Fault.fabricHang().at(58.5)));

        assertThat(judged.of(Kind.STALLED_RANK))
                .isNotEmpty()
                .allMatch(finding -> finding.nodes().isEmpty());
    }

    @Test
    void aMonitoringThreadNeitherHidesAStallNorEndsIt() {
        Judged judged = new Judged(job(Fault.stall(9).at(AT)).monitorEvery(5).seconds(260));

        assertThat(judged.seconds(judged.first(Kind.STALLED_RANK))).isBetween(AT + 60.0, AT + 85.0);
        assertThat(judged.of(Kind.STALLED_RANK))
                .allMatch(finding -> ranks(finding).equals(List.of(9)));
        assertThat(judged.of(Kind.NO_HANG)).allMatch(finding -> finding.incident() == null);
    }

    @Test
    void aRareAllReduceDoesNotLengthenTheTimeout() {
        Scenario job = Scenario.ddp(2).gpusPerNode(2).rareAllReduceEvery(300).seconds(1_100);

        Judged judged = new Judged(job.with(Fault.stall(3).at(1_000)));

        assertThat(judged.seconds(judged.first(Kind.STALLED_RANK))).isBetween(1_060.0, 1_080.0);
    }

    @Test
    void aHealthyJobOnOneNodeUnderCudaGraphsIsNotAdvisedToRestart() {
        Judged judged = new Judged(Scenario.ddp(1).cudaGraphsFrom(70).seconds(260));

        assertThat(hangs(judged)).isEmpty();
        assertThat(judged.first(Kind.PROGRESS_NOT_VISIBLE).nextSteps())
                .anyMatch(step -> step.contains("TRACK_KERNEL_CH"));
        assertThat(judged.of(Kind.NO_HANG))
                .last()
                .extracting(Finding::message)
                .asString()
                .startsWith("Cannot tell");
    }

    @Test
    void aJobThatStalledWhileItsAgentsWereDownIsNotStarting() {
        Scenario job = Scenario.ddp(2).seconds(300).with(Fault.stall(5).at(100));
        job.with(Fault.telemetryDelay(0).until(200), Fault.telemetryDelay(1).until(200));

        assertThat(ranks(new Judged(job).first(Kind.STALLED_RANK))).containsExactly(5);
    }

    @Test
    void communicatorsThatAreRebuiltEverySecondFillNoLimit() {
        Judged judged = new Judged(
                Scenario.ddp(2).gpusPerNode(1).step(0.25).rebuildEvery(1).seconds(1_300));

        assertThat(hangs(judged)).isEmpty();
        assertThat(judged.of(Kind.REJECTED_LINES)).isEmpty();
        assertThat(judged.of(Kind.LIMIT_REACHED)).isEmpty();
    }
}
