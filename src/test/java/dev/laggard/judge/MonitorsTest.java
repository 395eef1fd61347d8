package dev.laggard.judge;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.telemetry.Heartbeat;
import dev.laggard.verdict.Kind;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Training stops with level counters, while small calls go on in another communicator. */
class MonitorsTest {
    private static final long TRAIN = 1;
    private static final long SMALL = 2;
    private static final double USUAL_RATE = 0.5;

    private final Cluster cluster = new Cluster();
    private long trained;
    private double small;

    MonitorsTest() {
        cluster.beating = node -> false;
        run(100, true, USUAL_RATE);
    }

    private void run(int seconds, boolean training, double smallPerSecond) {
        for (int second = 0; second < seconds; second++) {
            trained += training ? 3 : 0;
            small += smallPerSecond;
            if (cluster.run(1).now() % (5 * SECOND) == 0) {
                for (int node = 0; node < Cluster.NODES; node++) {
                    List<Heartbeat.Active> active = List.of(
                            new Heartbeat.Active(
                                    TRAIN, node, Map.of("all_reduce", trained), trained << 20, Map.of(), Map.of()),
                            Heartbeat.Active.of(SMALL, node, Map.of("all_reduce", (long) small)));
                    if (cluster.heard.test(node)) {
                        cluster.send(node, Cluster.PID, new Heartbeat(cluster.now(), active, List.of(), true));
                    }
                }
            }
        }
    }

    @Test
    void callsThatKeepToTheClockHideNoStall() {
        run(200, false, USUAL_RATE);
        assertThat(cluster.of(Kind.STALLED_RANK))
                .isNotEmpty()
                .allMatch(finding -> finding.nodes().isEmpty());
        assertThat(cluster.of(Kind.NO_HANG)).allMatch(finding -> finding.incident() == null);

        run(20, true, USUAL_RATE);
        assertThat(cluster.of(Kind.NO_HANG)).anyMatch(finding -> finding.incident() != null);
    }

    @Test
    void workThatHasRestedBeforeMayRestTwiceAsLong() {
        run(50, false, USUAL_RATE);
        run(200, true, USUAL_RATE);
        run(85, false, USUAL_RATE);

        assertThat(cluster.of(Kind.STALLED_RANK)).isEmpty();
    }

    @Test
    void aSilentNodeWhoseMonitorStillTakesPartHasNotCrashed() {
        cluster.heard = node -> node != 0;
        run(50, false, USUAL_RATE);

        assertThat(cluster.of(Kind.MISSING_HEARTBEAT)).isEmpty();
    }

    /** As in a checkpoint's barriers, or an evaluation's batches. */
    @ParameterizedTest
    @ValueSource(doubles = {0.1, 1.5})
    void callsAtAnotherPaceAreTheTrainingLoopsOwn(double perSecond) {
        run(900, false, perSecond);

        assertThat(cluster.of(Kind.STALLED_RANK)).isEmpty();
    }
}
