package dev.laggard.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.telemetry.Hardware;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Pulse;
import dev.laggard.telemetry.Timing;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EndingsTest {
    private static Scenario job(Fault... faults) {
        return Scenario.ddp(4)
                .gpusPerNode(2)
                .overlap()
                .runAhead(Scenario.WHOLE_STEP)
                .full()
                .gcChance(0)
                .seconds(100)
                .with(faults);
    }

    private static List<Long> netBytes(Heard heard) {
        return IntStream.range(0, 8)
                .mapToObj(rank -> heard.lastHeartbeat(rank).active().get(1).netBytes() / Call.CHUNK_BYTES)
                .toList();
    }

    private static List<Integer> behind(List<Long> posted) {
        long most = posted.stream().mapToLong(Long::longValue).max().orElseThrow();
        return IntStream.range(0, 8)
                .filter(rank -> posted.get(rank) < most)
                .boxed()
                .toList();
    }

    /** When the node's pulse first listed no more than so many processes. */
    private static double leftWith(Heard heard, int node, int processes) {
        return Heard.signals(heard.ofNode(node), Pulse.class).stream()
                .filter(pulse -> pulse.pids().size() <= processes)
                .mapToDouble(pulse -> heard.seconds(pulse.ts()))
                .findFirst()
                .orElse(Double.POSITIVE_INFINITY);
    }

    @Test
    void aWedgedGpuLeavesLevelCountersAndHasPostedNothing() {
        Heard ring = new Heard(job(Fault.wedge(5).at(41)));
        Heard tree = new Heard(job(Fault.wedge(5).at(41)).algorithm(Algorithm.TREE));

        assertThat(IntStream.range(0, 8)
                        .mapToLong(rank -> Heard.count(ring.lastHeartbeat(rank)))
                        .distinct())
                .hasSize(1);
        assertThat(behind(netBytes(ring))).containsExactly(5);
        assertThat(behind(netBytes(tree))).containsExactly(4, 5);
    }

    @Test
    void onlyTheFullSettingsCountPostedBytes() {
        assertThat(new Heard(job()).heartbeats(0))
                .extracting(beat -> beat.active().get(1).netBytes())
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(netBytes(new Heard(job().detailed()))).containsOnly(0L);
    }

    @Test
    void inAStuckFabricEveryRankHasPostedAFirstChunk() {
        assertThat(behind(netBytes(new Heard(job(Fault.fabricHang().at(2.9)).heartbeat(1)))))
                .isEmpty();
        assertThat(netBytes(new Heard(job(Fault.fabricHang().at(2.9)).heartbeat(1))))
                .containsOnly(1L);
    }

    @Test
    void aFatalXidShowsOnTheWedgedGpuAlone() {
        Heard heard = new Heard(job(Fault.xid(5).at(41)));

        assertThat(behind(netBytes(heard))).containsExactly(5);
        assertThat(Heard.signals(heard.ofNode(2), Hardware.class)).isNotEmpty().allSatisfy(line -> {
            assertThat(line.gpus().get(0).readings()).doesNotContainKey("XID_ERRORS");
            assertThat(line.gpus().get(1).readings().containsKey("XID_AGE_S")).isEqualTo(heard.seconds(line.ts()) > 41);
        });
    }

    @Test
    void anExceptionClosesAndFlushesWhileThePeersWaitOn() {
        Heard heard = new Heard(job(Fault.exception(5).at(41)));

        assertThat(heard.lastHeartbeat(5).closed()).hasSize(2);
        assertThat(heard.seconds(heard.lastHeartbeat(5).ts())).isBetween(41.0, 47.0);
        assertThat(heard.operations(5)).anyMatch(op -> op.end() > 40.5);
        assertThat(heard.seconds(heard.lastHeartbeat(4).ts())).isGreaterThan(85);
        assertThat(heard.lastHeartbeat(4).closed()).isEmpty();
    }

    @Test
    void torchrunKillsTheSiblingsAndSrunAllTheRest() {
        Heard torchrun = new Heard(job(Fault.crash(5).at(41)).torchrun());
        Heard srun = new Heard(job(Fault.exception(5).at(41)).killOnBadExit());

        assertThat(leftWith(torchrun, 2, 1)).isBetween(41.0, 42.01);
        assertThat(leftWith(torchrun, 2, 0)).isBetween(42.0, 47.01);
        assertThat(leftWith(torchrun, 1, 1)).isInfinite();
        assertThat(leftWith(srun, 1, 0) - leftWith(srun, 2, 1)).isBetween(0.0, 10.0);
        assertThat(srun.lastHeartbeat(2).closed()).isEmpty();
    }

    @Test
    void aRankCanDieBeforeItsFirstHeartbeat() {
        Heard heard = new Heard(job(Fault.crash(5).at(2.6)));

        assertThat(heard.heartbeats(5)).isEmpty();
        assertThat(heard.heartbeats(4)).isNotEmpty();
    }

    @Test
    void anAbortClosesEverywhereAndShowsTheStuckCallsReclaimed() {
        Heard aborted = new Heard(job(Fault.abort().at(41)));
        Heard finished = new Heard(job(Fault.finish().at(41)));

        assertThat(IntStream.range(0, 8)).allSatisfy(rank -> {
            assertThat(aborted.lastHeartbeat(rank).closed()).hasSize(2);
            assertThat(aborted.operations(rank))
                    .last()
                    .extracting(Heard.Op::timing)
                    .isEqualTo(Timing.RECLAIMED);
            assertThat(finished.operations(rank)).noneMatch(op -> op.timing() == Timing.RECLAIMED);
        });
    }

    @Test
    void anOldNcclEndsWithAHeartbeatOffItsScheduleAndNoClose() {
        Heard heard = new Heard(job(Fault.finish().at(41)).oldNccl());
        List<Heartbeat> beats = heard.heartbeats(0);

        assertThat(beats)
                .allMatch(beat -> beat.closed().isEmpty() && beat.active().size() == 2);
        assertThat(heard.lastHeartbeat(0).ts() - beats.get(beats.size() - 2).ts())
                .isLessThan(10_000_000);
        assertThat(heard.operations(0)).anyMatch(op -> op.end() > 41);
    }

    @Test
    void aMonitorGoesOnThroughAStallButNotACrash() {
        Heard stalled = new Heard(job(Fault.stall(5).at(20)).monitorEvery(1));
        Heard crashed = new Heard(job(Fault.crash(5).at(20)).monitorEvery(1));

        assertThat(stalled.heartbeats(5).subList(3, 8))
                .extracting(Heard::count)
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(crashed.heartbeats(4).subList(3, 8).stream()
                        .map(Heard::count)
                        .distinct())
                .hasSize(1);
    }

    @Test
    void aRareAllReduceMovesItsCommunicatorOnlyNowAndThen() {
        Heard heard = new Heard(job().rareAllReduceEvery(40));

        assertThat(heard.heartbeats(0))
                .extracting(beat -> beat.active().get(0).enqueued().get("all_reduce"))
                .hasSizeGreaterThan(8)
                .isSorted()
                .containsOnly(0L, 1L, 2L);
    }
}
