package dev.laggard.simulate;

import static dev.laggard.telemetry.OperationName.ALL_GATHER;
import static dev.laggard.telemetry.OperationName.ALL_REDUCE;
import static dev.laggard.telemetry.OperationName.RECV;
import static dev.laggard.telemetry.OperationName.REDUCE_SCATTER;
import static dev.laggard.telemetry.OperationName.SEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TimingModelTest {
    static Stream<Scenario> shapes() {
        return Stream.of(
                Scenario.ddp(4).overlap(),
                Scenario.ddp(3).overlap().algorithm(Algorithm.TREE).cpuBound(),
                Scenario.fsdp(4).overlap().prefetch(2).withoutStepSync().runAhead(Scenario.WHOLE_STEP),
                Scenario.hsdp(4).algorithm(Algorithm.NVLS_TREE),
                Scenario.megatron(4, 2, 4).overlap(),
                Scenario.megatron(4, 2, 2).interleave(2).overlap(),
                Scenario.megatron(4, 1, 4).interleave(3).microbatches(8).runAhead(0),
                Scenario.megatron(4, 2, 1).context(4).overlap(),
                Scenario.moe(4).groupsOf(8),
                Scenario.moe(2).gpusPerNode(1).allToAllOnly().unevenSplits(0.05),
                Scenario.recommender(2).layers(2).sockets());
    }

    private static double step(Scenario scenario) {
        return new Played(scenario, 20).step();
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void aStepTakesAboutTheTimeAskedAndEachRankEnqueuesInOrder(Scenario scenario) {
        Played played = new Played(scenario.evaluations(1_000, 10), 10);

        assertThat(played.step()).isBetween(1.8, 2.5);
        assertThat(played.calls(1)).extracting(Call::enqueued).isSorted();
        assertThat(played.calls(1))
                .allSatisfy(call -> assertThat(List.of(call.enqueued(), call.reached(), call.firstSend(), call.end()))
                        .isSorted());
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void anEvaluationsStepsAreShorterAndTrainingGoesOnAfterIt(Scenario scenario) {
        List<Double> steps = new Played(scenario.evaluations(8, 2), 10).steps();

        assertThat(steps.subList(3, 6)).allMatch(step -> step < 1.3);
        assertThat(steps.subList(6, 9)).allMatch(step -> step > 1.5);
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void aStallStopsEveryRankForGood(Scenario scenario) {
        Played played = new Played(scenario.with(Fault.stall(1).at(10)), 12);

        assertThat(played.calls(0)).extracting(Call::enqueued).allMatch(time -> time < 16);
        assertThat(played.calls(0)).anyMatch(call -> Double.isInfinite(call.end()));
    }

    @Test
    void overlapHidesAllBucketsButTheLast() {
        double serial = step(Scenario.ddp(4).traffic(3)) - step(Scenario.ddp(4));
        double overlapped = step(Scenario.ddp(4).overlap().traffic(3))
                - step(Scenario.ddp(4).overlap());

        // The last bucket holds 1,152 of 4,480 MiB.
        assertThat(overlapped / serial).isCloseTo(1_152 / 4_480.0, within(0.03));
    }

    @Test
    void withOverlapALagIsSeenAgainInEveryBucketAndPaidOnce() {
        Scenario slow = Scenario.ddp(2).overlap().jitter(0).with(Fault.slowHost(5, 0.15));
        Played played = new Played(slow, 20);

        assertThat(IntStream.range(10, 15))
                .allSatisfy(i -> assertThat(played.large(5, ALL_REDUCE).get(i).reached()
                                - played.large(1, ALL_REDUCE).get(i).reached())
                        .isCloseTo(0.15, within(0.03)));
        assertThat(played.step() - step(Scenario.ddp(2).overlap().jitter(0))).isCloseTo(0.15, within(0.03));
    }

    @Test
    void prefetchHidesGathersAndCallsOfOneCommunicatorNeverOverlap() {
        Played played = new Played(Scenario.fsdp(4).overlap().traffic(3), 20);
        List<Call> calls = played.calls(0);

        assertThat(played.step())
                .isLessThan(step(Scenario.fsdp(4).overlap().traffic(3).prefetch(0)) - 0.2);
        assertThat(IntStream.range(1, calls.size()))
                .allMatch(i -> calls.get(i).reached() >= calls.get(i - 1).end());
    }

    @Test
    void hybridShardingUsesTheNetworkOnlyToAllReduceWhatHasBeenScattered() {
        Played played = new Played(Scenario.hsdp(2), 2);

        assertThat(played.large(1, ALL_GATHER)).extracting(Call::route).containsOnly(Call.Route.LOCAL);
        assertThat(played.large(1, ALL_REDUCE)).extracting(Call::route).containsOnly(Call.Route.NETWORK);
        assertThat(IntStream.range(0, 10))
                .allMatch(i -> played.large(1, ALL_REDUCE).get(i).reached()
                        > played.large(1, REDUCE_SCATTER).get(i).end());
    }

    @Test
    void theCpuRunsFromNoKernelsToAWholeStepAhead() {
        assertThat(greatestLead(Scenario.ddp(2).overlap().runAhead(0))).isLessThan(0.1);
        assertThat(greatestLead(Scenario.ddp(2).overlap().runAhead(Scenario.WHOLE_STEP)))
                .isBetween(1.8, 2.1);
    }

    private static double greatestLead(Scenario scenario) {
        return new Played(scenario, 5)
                .calls(0).stream()
                        .mapToDouble(call -> call.reached() - call.enqueued())
                        .max()
                        .orElseThrow();
    }

    @Test
    void inACpuBoundJobARankTrailsAtNoCostAndASlightlySlowGpuCostsNothing() {
        Fault hiccup = Fault.checkpoint(3, 0.5).at(3);
        Played played =
                new Played(Scenario.ddp(2).overlap().cpuBound().jitter(0.002).with(hiccup), 40);
        double healthy = step(Scenario.ddp(2).overlap().cpuBound().jitter(0.002));

        assertThat(IntStream.range(20, 200))
                .allMatch(i -> played.large(3, ALL_REDUCE).get(i).enqueued()
                        > played.large(0, ALL_REDUCE).get(i).enqueued() + 0.3);
        assertThat(played.steps().subList(5, 39))
                .allSatisfy(step -> assertThat(step).isCloseTo(healthy, within(0.03)));
        assertThat(step(Scenario.ddp(2).overlap().cpuBound().jitter(0.002).with(Fault.slowGpu(3, 1.1))))
                .isCloseTo(healthy, within(0.02));
    }

    @Test
    void interleavingShrinksTheBubbleAndClosesThePipelineIntoARing() {
        Played plain = new Played(Scenario.megatron(4, 4, 4), 2);
        Played interleaved = new Played(Scenario.megatron(4, 4, 4).interleave(2), 2);

        assertThat(plain.large(12, SEND)).extracting(Call::peer).containsOnly(2);
        assertThat(interleaved.large(12, SEND)).extracting(Call::peer).containsOnly(0, 2);
        // Each job is sized to fill its step, so less bubble shows as more compute between tensor-parallel calls.
        assertThat(busySeconds(interleaved) / busySeconds(plain)).isCloseTo((4 + 3) / (4 + 1.5), within(0.1));
    }

    /** A layer's forward pass is the same share of the compute in both jobs. */
    private static double busySeconds(Played played) {
        List<Call> calls = played.large(0, ALL_REDUCE);
        return IntStream.range(1, calls.size())
                .mapToDouble(i -> calls.get(i).reached() - calls.get(i - 1).end())
                .min()
                .orElseThrow();
    }

    @Test
    void aContextRingPassesOnUnderCompute() {
        Played played = new Played(Scenario.megatron(4, 1, 1).gpusPerNode(1).context(4), 20);

        assertThat(played.large(1, SEND)).extracting(Call::peer).containsOnly(2);
        assertThat(played.large(1, RECV)).extracting(Call::peer).containsOnly(0);
        assertThat(played.large(1, SEND).stream()
                        .limit(48)
                        .mapToDouble(Call::wireSeconds)
                        .sum())
                .isGreaterThan(0.1);
        // Without overlap of its own, the gradient reduction and the gathering of parameters take 0.11 s.
        assertThat(played.step()).isLessThan(2 * 0.87 + 0.11 + 0.08);
    }

    @Test
    void anAllToAllIsOneGroupOfUnevenSendsAndTheirReceives() {
        Played played = new Played(Scenario.moe(2).allToAllOnly(), 1);
        List<Call> first = played.calls(0).subList(1, 15);

        assertThat(first).extracting(Call::name).containsOnly(SEND, RECV);
        assertThat(first.get(13).enqueued() - first.get(0).enqueued()).isLessThan(20e-6);
        assertThat(played.large(0, SEND).subList(0, 7)).extracting(Call::bytes).doesNotHaveDuplicates();
        assertThat(played.large(5, RECV).get(0).bytes())
                .isEqualTo(played.large(0, SEND).get(4).bytes());
    }

    @Test
    void aHotExpertReceivesMoreAndSlowsTheJobThroughNobodysFault() {
        Scenario hot = Scenario.moe(4).groupsOf(8).unevenSplits(0).with(Fault.hotExpert(2, 2));
        Played played = new Played(hot, 1);

        assertThat(Stream.of(2, 10))
                .allSatisfy(rank -> assertThat(
                                (double) played.large(rank, RECV).get(0).bytes())
                        .isCloseTo(2.0 * played.large(3, RECV).get(0).bytes(), within(100.0)));
        assertThat(hot.build().lostMicros(hot.build().endMicros())).isGreaterThan(30_000_000);
        assertThat(hot.build().truth().get(0).instances()).isEmpty();
    }

    @Test
    void layersSetTheRateOfCalls() {
        Scenario manyBuckets = Scenario.ddp(2).overlap().runAhead(50).step(0.2).layers(230);
        Played played = new Played(manyBuckets, 10);

        assertThat(manyBuckets.build().callsPerSecond()).isCloseTo(1_150, within(20.0));
        assertThat(played.calls(0).size() / 10.0 / played.step()).isCloseTo(1_150, within(100.0));
    }

    @Test
    void anIntermittentFaultActsOnlyInItsBurstsOrSteps() {
        List<Double> steps = new Played(Scenario.ddp(2).with(Fault.slowGpu(1, 2).oneStepIn(8)), 25).steps();
        Simulation flapping =
                Scenario.ddp(4).with(Fault.slowNic(1, 4).bursts(30, 10)).build();

        assertThat(IntStream.range(0, 24).filter(step -> steps.get(step) > 3)).containsExactly(7, 15, 23);
        assertThat(flapping.lostMicros(flapping.micros(58)))
                .isCloseTo(flapping.lostMicros(flapping.micros(44)), within(20_000L))
                .isLessThan(flapping.lostMicros(flapping.micros(72)) - 1_000_000);
    }

    @Test
    void slowStorageDelaysEveryRankAlikeAndNowAndThenByMuch() {
        Played played = new Played(Scenario.ddp(2).with(Fault.slowStorage(0.1)), 400);

        assertThat(IntStream.range(0, 8)).allSatisfy(rank -> {
            List<Call> calls = played.calls(rank);
            double[] waits = IntStream.range(1, calls.size())
                    .filter(i -> calls.get(i).bytes() == 2_048)
                    .mapToDouble(i -> calls.get(i).enqueued() - calls.get(i - 1).end())
                    .sorted()
                    .toArray();
            assertThat(waits[200]).isBetween(0.055, 0.085);
            assertThat(waits[399]).isGreaterThan(0.5);
        });
    }
}
