package dev.laggard.judge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.telemetry.Hardware;
import dev.laggard.telemetry.Source;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HardwareEvidenceTest {
    private static final Map<String, Long> FELL_OFF_THE_BUS = Map.of("XID_ERRORS", 79L, "XID_AGE_S", 5L);

    private final Cluster cluster = new Cluster().run(100);

    private void read(int node, int gpu, Map<String, Long> readings) {
        cluster.run(1)
                .send(node, Source.NO_PID, new Hardware(cluster.now(), List.of(new Hardware.Gpu(gpu, "", readings))));
    }

    private Finding crashThenRead(int gpu, Map<String, Long> readings) {
        cluster.alive = node -> node != 2;
        cluster.stall(2).run(20);
        read(2, gpu, readings);
        return cluster.run(1).last(Kind.MISSING_HEARTBEAT);
    }

    @Test
    void aFatalErrorOnTheSuspectsGpuTurnsARestartIntoADrain() {
        Finding finding = crashThenRead(0, FELL_OFF_THE_BUS);

        assertThat(cluster.of(Kind.MISSING_HEARTBEAT))
                .extracting(Finding::action)
                .containsExactly(Action.RESTART, Action.DRAIN);
        assertThat(finding.nodes().get(0).hardware()).containsExactly("GPU 0 reported XID 79");
    }

    @Test
    void anErrorOnAnotherGpuDoesNot() {
        assertThat(crashThenRead(5, FELL_OFF_THE_BUS).action()).isEqualTo(Action.RESTART);
    }

    @Test
    void norDoesAnOldError() {
        assertThat(crashThenRead(0, Map.of("XID_ERRORS", 79L)).action()).isEqualTo(Action.RESTART);
    }

    @Test
    void norDoesHeatWhichCannotExplainACrash() {
        assertThat(crashThenRead(0, Map.of("CLOCKS_EVENT_REASONS", 0x40L)).action())
                .isEqualTo(Action.RESTART);
    }

    private Finding levelStallWith(Map<Integer, Hardware> readings) {
        cluster.working = node -> false;
        cluster.run(10);
        readings.forEach((node, hardware) -> cluster.send(node, Source.NO_PID, hardware));
        return cluster.run(80).last(Kind.STALLED_RANK);
    }

    private static Hardware portDown(long secondsAgo) {
        return new Hardware(Cluster.START, List.of(), Map.of("mlx5_0/1", secondsAgo));
    }

    @Test
    void aFatalXidAsTheJobStoppedPlacesALevelStall() {
        Hardware xid = new Hardware(Cluster.START, List.of(new Hardware.Gpu(0, "", FELL_OFF_THE_BUS)));

        Finding finding = levelStallWith(Map.of(2, xid));

        assertThat(Cluster.named(finding)).containsExactly("n2");
        assertThat(finding.action()).isEqualTo(Action.DRAIN);
    }

    @Test
    void soDoesAPortThatWentDownThenButNotOneThatDidLongBefore() {
        Finding finding = levelStallWith(Map.of(1, portDown(400), 2, portDown(8)));

        assertThat(Cluster.named(finding)).containsExactly("n2");
        assertThat(finding.nodes().get(0).action()).isEqualTo(Action.DRAIN);
    }

    @Test
    void portsThatWentDownOnTwoNodesAreTheFabrics() {
        assertThat(levelStallWith(Map.of(1, portDown(8), 2, portDown(8))).nodes())
                .isEmpty();
    }

    @Test
    void hardwareAloneMakesNoSuspect() {
        read(2, 0, FELL_OFF_THE_BUS);

        assertThat(cluster.run(200).findings)
                .isNotEmpty()
                .allMatch(finding -> finding.nodes().isEmpty());
    }

    @Test
    void aKilledJobIsNotDrainedForASickGpu() {
        read(2, 0, FELL_OFF_THE_BUS);
        cluster.alive = node -> false;

        assertThat(cluster.run(100).of(Kind.MISSING_COMMUNICATOR))
                .isNotEmpty()
                .noneMatch(finding -> finding.action() == Action.DRAIN);
    }

    @Test
    void suspectsThatShareABlockAreSaidToDoSo() {
        cluster.heard = node -> node < 2;

        Finding finding = cluster.stall(2).run(60).last(Kind.MISSING_HEARTBEAT);

        assertThat(Cluster.named(finding)).containsExactly("n2", "n3");
        assertThat(finding.evidence().statements())
                .contains("All 2 nodes are in block b1, so they may share one cause.");
    }
}
