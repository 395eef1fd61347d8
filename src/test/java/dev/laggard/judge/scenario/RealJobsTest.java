package dev.laggard.judge.scenario;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Named.named;

import dev.laggard.simulate.Algorithm;
import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import dev.laggard.verdict.Topic;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Stragglers in jobs as frameworks run them, with the shipped settings. Four ranks a node, so rank 9 is on gpu-2. */
class RealJobsTest {
    private static final Fault SLOW_GPU = Fault.slowGpu(9, 1.3).at(60);

    private static Scenario real(Scenario scenario) {
        return scenario.overlap().full().runAhead(Scenario.WHOLE_STEP).seconds(200);
    }

    private static Scenario ddp() {
        return real(Scenario.ddp(4));
    }

    static Stream<Named<Supplier<Scenario>>> shapes() {
        return Stream.of(
                named("gradient buckets", RealJobsTest::ddp),
                named("prefetch", () -> real(Scenario.fsdp(4))),
                named("prefetch in a deep model", () -> real(Scenario.fsdp(4)).layers(60)),
                named("hybrid sharding", () -> real(Scenario.hsdp(4))),
                named("1F1B", () -> real(Scenario.megatron(8, 2, 4))),
                named(
                        "interleaved stages",
                        () -> real(Scenario.megatron(8, 2, 4)).interleave(2)),
                named(
                        "context parallelism",
                        () -> real(Scenario.megatron(4, 2, 1)).context(2)),
                named("experts", () -> real(Scenario.moe(4))),
                named("all-to-all alone", () -> real(Scenario.moe(4)).allToAllOnly()),
                named("rebuilt communicators", () -> ddp().rebuildEvery(25)),
                named(
                        "an unrecorded all-to-all of two nodes",
                        () -> real(Scenario.moe(8)).groupsOf(8).hiddenAllToAll()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("shapes")
    void aSlowGpuIsNamedAloneAtItsTrueCost(Supplier<Scenario> shape) {
        Judged judged = new Judged(shape.get().with(SLOW_GPU));

        assertThat(judged.seconds(judged.first(Kind.STRAGGLERS))).isBetween(60.0, 105.0);
        assertThat(judged.blamed()).containsExactly("gpu-2");
        assertThat(namedRanks(judged)).containsOnly(9);
        assertCostIsTrue(judged);
        assertThat(judged.of(Kind.JOB_SLOWDOWN)).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("shapes")
    void aGpuThatIsOnePercentSlowerIsNoFault(Supplier<Scenario> shape) {
        Judged judged = new Judged(shape.get().with(Fault.slowGpu(9, 1.01)));

        assertThat(judged.alarms()).isEmpty();
        assertThat(last(judged, Kind.NO_STRAGGLERS).message()).isEqualTo("No suspected stragglers detected.");
    }

    static Stream<Named<Scenario>> blameless() {
        return Stream.of(
                named(
                        "CPUs that drift apart",
                        Scenario.ddp(4).overlap().full().cpuBound().seconds(600)),
                named(
                        "slow storage for all",
                        ddp().seconds(600).with(Fault.slowStorage(0.7).at(60))),
                named(
                        "a slow uplink",
                        real(Scenario.ddp(8))
                                .nodesPerRack(4)
                                .with(Fault.slowUplink(0, 6).at(60))),
                named(
                        "a slow NIC that compute hides",
                        ddp().traffic(0.1).with(Fault.slowNic(9, 2).at(60))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void blameless(Scenario scenario) {
        assertThat(new Judged(scenario).blamed()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"TREE", "NVLS_TREE"})
    void underATreeTheNodeIsNamedAndNeitherARankNorTheRoot(Algorithm algorithm) {
        Judged judged = new Judged(real(Scenario.ddp(5)).algorithm(algorithm).with(SLOW_GPU));

        assertThat(judged.blamed()).containsExactly("gpu-2");
        assertThat(namedRanks(judged)).isEmpty();
    }

    @Test
    void aHotExpertIsAFindingAboutTheJob() {
        Judged judged =
                new Judged(real(Scenario.moe(4)).with(Fault.hotExpert(1, 2).at(60)));

        assertThat(judged.blamed()).isEmpty();
        assertThat(judged.first(Kind.HOT_EXPERT).nodes()).isEmpty();
    }

    static Stream<Named<Fault>> comingAndGoing() {
        return Stream.of(
                named("a GPU in bursts", Fault.slowGpu(9, 1.5).bursts(60, 25)),
                named("a host in one step of eight", Fault.slowHost(9, 3).oneStepIn(8)),
                named("a flapping NIC", Fault.slowNic(9, 8).bursts(40, 15)));
    }

    @Test
    void aRankWhosePeersWaitOverTenSecondsIsNamedInAJobWithOneStream() {
        Judged judged = new Judged(
                Scenario.ddp(4).full().seconds(400).with(Fault.slowHost(9, 14).at(60)));

        assertThat(judged.blamed()).containsExactly("gpu-2");
    }

    /** CoMMA gives up on all of the peers' queued calls, which leaves only heartbeats to compare. */
    @Test
    void withOverlapItIsNamedByItsHeartbeats() {
        Judged judged = new Judged(ddp().seconds(400).with(Fault.slowHost(9, 14).at(60)));

        assertThat(judged.blamed()).containsExactly("gpu-2");
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void comingAndGoing(Fault fault) {
        Judged judged = new Judged(ddp().seconds(600).with(fault.at(60)));

        assertThat(judged.blamed()).containsExactly("gpu-2");
        assertThat(judged.findings)
                .filteredOn(finding -> finding.kind().topic() == Topic.STRAGGLER && finding.incident() != null)
                .extracting(finding -> finding.incident().state())
                .containsOnlyOnce(Finding.State.OPEN)
                .doesNotContain(Finding.State.CLEARED);
        assertCostIsTrue(judged);
    }

    @Test
    void aSuspectThatReturnsReopensItsIncident() {
        Judged judged = new Judged(ddp().seconds(400)
                .with(SLOW_GPU.until(110), Fault.slowGpu(9, 1.3).at(260)));

        assertThat(judged.of(Kind.STRAGGLERS))
                .filteredOn(finding -> finding.incident().state() == Finding.State.OPEN)
                .hasSize(2)
                .extracting(finding -> finding.incident().id())
                .containsOnly(judged.first(Kind.STRAGGLERS).incident().id());
        assertCostIsTrue(judged);
    }

    @Test
    void eachNodeHasItsOwnStartAndCost() {
        Judged judged = new Judged(real(Scenario.ddp(8))
                .seconds(300)
                .with(Fault.slowGpu(9, 1.3).at(30), Fault.slowGpu(22, 1.4).at(200)));

        Finding last = last(judged, Kind.STRAGGLERS);
        Map<String, Suspect.Impact> impacts =
                last.nodes().stream().collect(Collectors.toMap(Suspect::host, Suspect::impact));
        assertThat(impacts.get("gpu-2").start()).isCloseTo(judged.run.micros(30), within(6 * SECOND));
        assertThat(impacts.get("gpu-5").start()).isCloseTo(judged.run.micros(200), within(6 * SECOND));
        assertThat(impacts.get("gpu-2").lostMicros())
                .isGreaterThan(2 * impacts.get("gpu-5").lostMicros());
        assertThat(impacts.get("gpu-2").lostMicros() + impacts.get("gpu-5").lostMicros())
                .isCloseTo(last.cost().lostMicros(), withinPercentage(1));
    }

    @Test
    void aGpuThatSlowsLittleByLittleIsNamed() {
        Fault[] notches = IntStream.range(0, 40)
                .mapToObj(notch -> Fault.slowGpu(9, 1.005).at(60 + 30 * notch))
                .toArray(Fault[]::new);

        assertThat(new Judged(ddp().seconds(1_300).with(notches)).blamed()).containsExactly("gpu-2");
    }

    @Test
    void aCheckpointSoonAfterAFaultBeginsNeitherHidesItNorIsChargedToIt() {
        Judged judged = new Judged(
                ddp().seconds(260).with(SLOW_GPU, Fault.checkpoint(0, 40).at(64)));

        assertThat(judged.blamed()).containsExactly("gpu-2");
        assertCostIsTrue(judged);
    }

    @Test
    void aFaultInBurstsFromTheFirstStepIsMeasuredAgainstItsCalmSpells() {
        assertCostIsTrue(new Judged(real(Scenario.megatron(8, 2, 4))
                .seconds(400)
                .with(Fault.slowNic(9, 12).bursts(60, 30))));
    }

    @Test
    void twoSlowNodesOfFourAreBothNamed() {
        Judged judged = new Judged(
                ddp().with(Fault.slowNode(0, 1.3).at(60), Fault.slowNode(2, 1.3).at(60)));

        assertThat(judged.blamed()).containsExactlyInAnyOrder("gpu-0", "gpu-2");
    }

    @Test
    void aNodeThatIsAWholeStageIsNamedOnceItDepartsFromItsPast() {
        Judged judged = new Judged(
                real(Scenario.megatron(4, 4, 4)).with(Fault.slowNode(2, 1.4).at(60)));

        assertThat(judged.blamed()).containsExactly("gpu-2");
    }

    @Test
    void aLongLastStageIsNoStragglerWhereAllStagesReduceAmongManyMicrobatches() {
        Judged judged = new Judged(Scenario.megatron(8, 4, 4)
                .full()
                .microbatches(32)
                .step(8)
                .lastStage(1.8)
                .rareAllReduceEvery(8)
                .seconds(300));

        assertThat(judged.blamed()).isEmpty();
        assertThat(judged.of(Kind.OVERLOADED_STAGE)).isNotEmpty();
    }

    @Test
    void aGpuThatTurnsSlowAmongExpertsIsSlowAtEveryPlaceInTheStep() {
        Judged judged = new Judged(real(Scenario.moe(4)).unevenSplits(0.2).with(SLOW_GPU));

        assertThat(judged.blamed()).containsExactly("gpu-2");
        assertThat(last(judged, Kind.STRAGGLERS).evidence().statements().get(0)).contains("at every place in the step");
    }

    @Test
    void overSocketsASlowGpusNeighbourIsNotBlamedForTheNetwork() {
        assertThat(new Judged(ddp().sockets().with(SLOW_GPU)).blamed()).containsExactly("gpu-2");
    }

    @Test
    void aJobThatSlowsAllOverIsASlowdownThatSaysHowMuchAndSinceWhenAndClears() {
        Judged judged = new Judged(
                ddp().seconds(300).with(Fault.everyoneSlows(1.3).at(60).until(180)));

        Finding slowdown = judged.first(Kind.JOB_SLOWDOWN);
        assertThat(judged.blamed()).isEmpty();
        assertThat(slowdown.incident().start()).isCloseTo(judged.run.micros(60), within(5 * SECOND));
        assertThat(slowdown.cost().share()).isCloseTo(1 - 1 / 1.3, withinPercentage(15));
        assertThat(judged.seconds(judged.clearing(slowdown))).isBetween(180.0, 240.0);
    }

    @Test
    void aSlowGpuThatTheSettingsHideIsASlowdownThatNamesThem() {
        Judged judged = new Judged(Scenario.ddp(4)
                .overlap()
                .runAhead(Scenario.WHOLE_STEP)
                .algorithm(Algorithm.NVLS_TREE)
                .seconds(200)
                .with(SLOW_GPU));

        assertThat(judged.first(Kind.JOB_SLOWDOWN).nextSteps().get(0))
                .contains("TRACK_PROXYOP=true", "SKIP_NVLS=false");
        assertThat(judged.of(Kind.NO_STRAGGLERS))
                .isNotEmpty()
                .allMatch(clear -> clear.message().contains("Cannot tell"));
    }

    @Test
    void warmUpCheckpointsEvaluationsAndUnevenBatchesAreNoSlowdown() {
        Judged judged = new Judged(ddp().seconds(1_200)
                .warmUp(10)
                .unevenBatches(0.1)
                .evaluations(300, 50)
                .with(Fault.checkpoint(0, 40).at(200), Fault.checkpoint(0, 40).at(500)));

        assertThat(judged.of(Kind.JOB_SLOWDOWN)).isEmpty();
        assertThat(judged.blamed()).isEmpty();
    }

    @Test
    void adviceToDrainIsNotHedged() {
        Finding hot = last(new Judged(ddp().with(Fault.hotGpu(9, 1.3).at(60))), Kind.STRAGGLERS);

        assertThat(hot.action()).isEqualTo(Action.DRAIN);
        assertThat(hot.nextSteps()).first().asString().startsWith("Drain gpu-2");
        assertThat(hot.nextSteps()).noneMatch(step -> step.contains("If the hardware"));
    }

    private static Finding last(Judged judged, Kind kind) {
        assertThat(judged.of(kind)).isNotEmpty();
        return judged.of(kind).get(judged.of(kind).size() - 1);
    }

    private static List<Integer> namedRanks(Judged judged) {
        return judged.of(Kind.STRAGGLERS).stream()
                .flatMap(finding -> finding.nodes().stream())
                .flatMap(node -> node.processes().stream())
                .map(Suspect.Worker::rank)
                .toList();
    }

    private static void assertCostIsTrue(Judged judged) {
        Finding last = last(judged, Kind.STRAGGLERS);
        assertThat(last.cost().lostMicros()).isCloseTo(judged.run.lostMicros(last.time()), withinPercentage(20));
    }
}
