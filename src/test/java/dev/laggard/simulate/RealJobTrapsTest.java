package dev.laggard.simulate;

import static dev.laggard.telemetry.OperationName.ALL_GATHER;
import static dev.laggard.telemetry.OperationName.ALL_REDUCE;
import static dev.laggard.telemetry.OperationName.SEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.simulate.Heard.Op;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Timing;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What NCCL's algorithms and transports, and CoMMA's settings, do to the telemetry. */
class RealJobTrapsTest {
    private static List<Op> buckets(Heard heard, int rank) {
        return heard.operations(rank).stream()
                .filter(op -> op.name() == ALL_REDUCE && op.bytes() > 4)
                .toList();
    }

    private static List<Link> links(Heard heard, int rank) {
        return Heard.signals(heard.ofRank(rank), Link.class);
    }

    @ParameterizedTest(name = "{0} on {1} nodes, rank {2} slow")
    @CsvSource({
        "RING,4,5,5",
        "TREE,4,5,4 5",
        "NVLS_TREE,4,5,4 5",
        "TREE,3,5,0 1 4 5",
        "TREE,3,2,2 3",
        "TREE,7,12,0 1 12 13",
        "TREE,7,10,10 11"
    })
    void theFirstSendIsARanksOwnArrivalOnlyInARing(Algorithm algorithm, int nodes, int slow, String late) {
        Heard heard = new Heard(Scenario.ddp(nodes)
                .gpusPerNode(2)
                .algorithm(algorithm)
                .full()
                .gcChance(0)
                .seconds(30)
                .with(Fault.slowGpu(slow, 1.5)));
        double[] starts = IntStream.range(0, 2 * nodes)
                .mapToDouble(rank -> buckets(heard, rank).get(5).start())
                .toArray();

        assertThat(IntStream.range(0, 2 * nodes)
                        .filter(rank -> starts[rank] > starts[slow] - 0.1)
                        .mapToObj(String::valueOf))
                .containsExactly(late.split(" "));
    }

    @Test
    void aTreeSendsToItsParentsAndChildrenOnItsOwnRail() {
        Heard heard = new Heard(
                Scenario.ddp(4).gpusPerNode(2).algorithm(Algorithm.TREE).seconds(30));

        assertThat(links(heard, 5)).extracting(Link::peer).containsOnly(1, 3, 7);
        assertThat(links(heard, 1)).extracting(Link::peer).containsOnly(3, 5);
    }

    @Test
    void nvlsShowsNoArrivalAndNoLinkSpeedUnlessTheSettingsAreFull() {
        Scenario nvls = Scenario.ddp(2).algorithm(Algorithm.NVLS_TREE).seconds(40);
        Heard detailed = new Heard(nvls.detailed());
        Heard full = new Heard(nvls.full());

        assertThat(buckets(detailed, 1)).extracting(Op::timing).containsOnly(Timing.NVLS_CHILD);
        assertThat(links(detailed, 1)).isEmpty();
        assertThat(buckets(full, 1)).extracting(Op::timing).containsOnly(Timing.NODE_PROXY);
        assertThat(links(full, 1)).isNotEmpty();
    }

    @Test
    void aShareAmongThousandsOfRanksIsSmall() {
        Scenario huge = Scenario.fsdp(512)
                .gpusPerNode(8)
                .overlap()
                .layers(5)
                .withoutTap()
                .seconds(10)
                .with(Fault.finish().at(1));

        assertThat(gathersOf64KiB(huge)).isEmpty();
        assertThat(gathersOf64KiB(huge.detailed())).extracting(Op::timing).containsOnly(Timing.CHILD);
        assertThat(gathersOf64KiB(huge.full())).extracting(Op::timing).containsOnly(Timing.PROXY);
    }

    private static List<Op> gathersOf64KiB(Scenario scenario) {
        return new Heard(scenario)
                .operations(9).stream()
                        .filter(op -> op.name() == ALL_GATHER && op.bytes() <= 65_536)
                        .toList();
    }

    @Test
    void overSocketsTheLinkToASlowGpuLooksSlow() {
        Scenario scenario =
                Scenario.ddp(4).gpusPerNode(1).gcChance(0).seconds(40).with(Fault.slowGpu(2, 1.5));

        assertThat(sendersOnSlowLinks(new Heard(scenario))).isEmpty();
        assertThat(sendersOnSlowLinks(new Heard(scenario.sockets()))).containsExactly(1);
    }

    @Test
    void aSlowUplinkSlowsTheLinksThatEnterAndLeaveItsRack() {
        Scenario racks =
                Scenario.ddp(6).gpusPerNode(1).nodesPerRack(2).seconds(40).with(Fault.slowUplink(2, 5));

        assertThat(sendersOnSlowLinks(new Heard(racks))).containsExactly(1, 3);
        assertThat(racks.build().truth().get(0).instances()).isEmpty();
    }

    /** A healthy wire carries about 31,000 bytes in a microsecond. */
    private static List<Integer> sendersOnSlowLinks(Heard heard) {
        return IntStream.range(0, heard.simulation.ranks())
                .filter(rank -> links(heard, rank).get(1).bytes()
                        < 12_000 * links(heard, rank).get(1).wireMicros())
                .boxed()
                .toList();
    }

    @Test
    void sendsAcrossRailsAreTimedOnlyWithTheFullSettings() {
        Scenario experts = Scenario.moe(2).gpusPerNode(2).seconds(30);
        List<Op> plain = new Heard(experts).operations(0);
        List<Op> full = new Heard(experts.full()).operations(0);

        assertThat(sendsTo(plain, 2)).containsOnly(Timing.CHILD);
        assertThat(sendsTo(plain, 3)).containsOnly(Timing.RECLAIMED);
        assertThat(sendsTo(full, 3)).containsOnly(Timing.PROXY);
    }

    private static List<Timing> sendsTo(List<Op> ops, int peer) {
        return ops.stream()
                .filter(op -> op.name() == SEND && op.seq() == peer)
                .map(Op::timing)
                .toList();
    }

    @Test
    void smallSendsAreNeverRecordedAndHiddenAllToAllsLeaveNone() {
        Scenario uneven = Scenario.moe(2)
                .unevenSplits(0.3)
                .full()
                .seconds(20)
                .with(Fault.finish().at(1));
        List<Call> sends = new Played(uneven, 1)
                .calls(0).stream().filter(call -> call.name() == SEND).toList();

        assertThat(new Heard(uneven).operations(0))
                .filteredOn(op -> op.name() == SEND)
                .allMatch(op -> op.bytes() > 65_536)
                .hasSizeBetween(sends.size() / 2, sends.size() - 1);
        assertThat(new Heard(uneven.hiddenAllToAll()).operations(0))
                .isNotEmpty()
                .noneMatch(op -> op.name().isPointToPoint());
    }

    @Test
    void thePeersOfAVerySlowRankAreReclaimed() {
        Heard heard = new Heard(
                Scenario.ddp(2).overlap().runAhead(50).full().seconds(120).with(Fault.slowHost(5, 12)));

        assertThat(buckets(heard, 5)).extracting(Op::timing).containsOnly(Timing.PROXY);
        assertThat(buckets(heard, 4)).extracting(Op::timing).containsOnly(Timing.RECLAIMED);
    }

    @Test
    void fullerSettingsMakeLongerRecordsWhichFillTheBufferSooner() {
        assertThat(recordsInABuffer(Scenario.ddp(2))).isBetween(28, 34);
        assertThat(recordsInABuffer(Scenario.ddp(2).detailed())).isBetween(16, 20);
        assertThat(recordsInABuffer(Scenario.ddp(2).full())).isBetween(12, 15);
    }

    private static int recordsInABuffer(Scenario scenario) {
        return new Heard(scenario.seconds(40))
                .ofRank(0)
                .map(Batch::operations)
                .filter(ops -> ops.size() > 0)
                .findFirst()
                .orElseThrow()
                .size();
    }

    @Test
    void aRebuildClosesEachCommunicatorOnceAndCountsFromZeroInTheNext() {
        Heard heard = new Heard(Scenario.ddp(2).rebuildEvery(40).seconds(110));
        List<Long> comms = buckets(heard, 0).stream().map(Op::comm).distinct().toList();

        assertThat(buckets(heard, 0))
                .filteredOn(op -> op.seq() == 0)
                .hasSameSizeAs(comms)
                .hasSize(3);
        assertThat(heard.heartbeats(0).stream()
                        .flatMap(beat -> beat.closed().stream())
                        .map(Heartbeat.Closed::comm))
                .containsExactlyElementsOf(comms.subList(0, 2));
        assertThat(heard.lastHeartbeat(0).active()).hasSize(2);
    }
}
