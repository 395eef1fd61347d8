package dev.laggard.simulate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.laggard.simulate.Heard.Op;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.OperationName;
import dev.laggard.telemetry.Pulse;
import dev.laggard.telemetry.Timing;
import java.util.List;
import org.junit.jupiter.api.Test;

class CommaTrapsTest {
    @Test
    void trafficWithinANodeIsReclaimedTenSecondsLateUnlessKernelsAreTracked() {
        Scenario oneNode = Scenario.ddp(1).seconds(60);

        assertThat(new Heard(oneNode).operations(0)).isNotEmpty().allSatisfy(op -> {
            assertThat(op.timing()).isEqualTo(Timing.RECLAIMED);
            assertThat(op.arrival()).isGreaterThan(op.enqueued() + 9.99);
        });
        assertThat(new Heard(oneNode.detailed()).operations(0))
                .extracting(Op::timing)
                .containsOnly(Timing.CHILD);
    }

    @Test
    void onlyANodesFirstRankTimesASmallAllReduce() {
        Heard heard = new Heard(Scenario.ddp(2).seconds(60));

        assertThat(heard.operations(4))
                .filteredOn(op -> op.bytes() == 4)
                .extracting(Op::timing)
                .containsOnly(Timing.CHILD);
        assertThat(heard.operations(5))
                .filteredOn(op -> op.bytes() == 4)
                .extracting(Op::timing)
                .containsOnly(Timing.RECLAIMED);
    }

    @Test
    void smallCollectivesAndMostReceivesAreLeftOutByDefault() {
        Scenario pipeline = Scenario.megatron(4, 4, 2).seconds(200);
        List<Op> plain = new Heard(pipeline).operations(8);
        List<Op> detailed = new Heard(pipeline.detailed()).operations(8);

        assertThat(count(plain, OperationName.BROADCAST)).isZero();
        assertThat(count(detailed, OperationName.BROADCAST)).isPositive();
        assertThat(count(plain, OperationName.RECV) / count(detailed, OperationName.RECV))
                .isBetween(0.05, 0.15);
    }

    private static double count(List<Op> ops, OperationName name) {
        return (double) ops.stream().filter(op -> op.name() == name).count();
    }

    @Test
    void aFastCpuHidesASlowGpuFromAllButTheProxyOperation() {
        Scenario scenario = Scenario.ddp(2).runAhead(50).gcChance(0).seconds(40).with(Fault.slowGpu(1, 1.5));
        Heard plain = new Heard(scenario);
        Heard detailed = new Heard(scenario.detailed());

        Op slow = firstBucket(detailed, 1);
        Op fast = firstBucket(detailed, 2);

        assertThat(slow.enqueued()).isCloseTo(fast.enqueued(), within(0.02));
        assertThat(slow.end()).isCloseTo(fast.end(), within(0.01));
        assertThat(slow.start() - fast.start()).isGreaterThan(0.3);
        assertThat(firstBucket(plain, 1).start())
                .isCloseTo(firstBucket(plain, 2).start(), within(0.02));
    }

    private static Op firstBucket(Heard heard, int rank) {
        return heard.operations(rank).stream()
                .filter(op -> op.name() == OperationName.ALL_REDUCE && op.seq() == 12)
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theBufferKeepsAHangsLastRecordsFromTheDisk() {
        Heard heard = new Heard(Scenario.ddp(2).seconds(120).with(Fault.stall(5).at(40)));

        long written = heard.operations(0).stream().mapToLong(Op::seq).max().orElseThrow();
        long enqueued = heard.lastHeartbeat(0).active().get(1).enqueued().get("all_reduce");

        assertThat(written).isLessThan(enqueued);
        assertThat(heard.batches)
                .filteredOn(batch -> batch.operations().size() > 0)
                .allSatisfy(batch -> assertThat(batch.position().length()).isBetween(7_800L, 8_192L));
        assertThat(heard.operations(0))
                .allMatch(op -> op.timing() == Timing.RECLAIMED || op.arrival() > op.end() + 1.99);
    }

    @Test
    void aCleanExitWritesEverythingAndClosesEveryCommunicator() {
        Heard heard = new Heard(Scenario.ddp(2).seconds(60).with(Fault.finish().at(30)));

        assertThat(heard.operations(1).size() % 6)
                .as("whole steps and the first call")
                .isEqualTo(1);
        assertThat(heard.operations(1)).anyMatch(op -> op.timing() == Timing.RECLAIMED && op.end() < op.enqueued() + 5);
        assertThat(heard.lastHeartbeat(1).closed()).hasSize(2);
        assertThat(heard.lastHeartbeat(1).active()).isEmpty();
    }

    @Test
    void countersStandStillUnderCudaGraphsWhileOperationsGoOn() {
        Heard heard = new Heard(Scenario.ddp(2).cudaGraphsFrom(20).seconds(80));
        List<Heartbeat> heartbeats = heard.heartbeats(0);

        assertThat(heartbeats.subList(3, heartbeats.size()))
                .extracting(Heard::count)
                .containsOnly(Heard.count(heartbeats.get(3)));
        assertThat(heard.operations(0)).anyMatch(op -> op.enqueued() > 60);
        assertThat(new Heard(Scenario.ddp(2).cudaGraphsFrom(20).seconds(80).full()).heartbeats(0))
                .extracting(Heard::count)
                .doesNotHaveDuplicates();
    }

    @Test
    void aWrongClockMovesTimestampsButNotArrivals() {
        Heard heard = new Heard(Scenario.ddp(2).clockError(1, 3_600).seconds(40));

        assertThat(heard.operations(4).get(0).end() - heard.operations(0).get(0).end())
                .isCloseTo(3_600, within(0.01));
        assertThat(heard.operations(4).get(0).arrival()).isLessThan(40);
    }

    @Test
    void withoutTheTapOnlyRecordsAndPulsesCome() {
        Heard heard = new Heard(Scenario.ddp(2).withoutTap().seconds(40));

        assertThat(Heard.signals(heard.batches.stream(), Heartbeat.class)).isEmpty();
        assertThat(Heard.signals(heard.batches.stream(), Link.class)).isEmpty();
        assertThat(Heard.signals(heard.ofNode(0), Pulse.class)).hasSize(8);
        assertThat(heard.operations(0)).isNotEmpty();
    }
}
