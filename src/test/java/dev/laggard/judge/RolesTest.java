package dev.laggard.judge;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.telemetry.Heartbeat;
import dev.laggard.verdict.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Jobs whose ranks do different things: n0 to n2 train, n3 generates, and a communicator for weights joins n2 and n3. */
class RolesTest {
    private static final long TRAIN = 1;
    private static final long WEIGHTS = 2;
    private static final long GENERATE = 3;

    private final Cluster cluster = new Cluster();
    private final long[] trained = new long[3];
    private final long[] sizes = {1 << 20, 1 << 20, 1 << 20};
    private long weightsAwaited;
    private long generated;
    private boolean generates = true;

    RolesTest() {
        cluster.beating = node -> false;
        run(100, true);
    }

    private void run(int seconds, boolean training) {
        for (int second = 0; second < seconds; second++) {
            Arrays.setAll(trained, node -> trained[node] + (training ? 3 : 0));
            generated += generates ? 20 : 0;
            if (cluster.run(1).now() % (5 * SECOND) == 0) {
                IntStream.range(0, Cluster.NODES).filter(cluster.alive).forEach(this::beat);
            }
        }
    }

    private void beat(int node) {
        List<Heartbeat.Active> active = new ArrayList<>();
        if (node < trained.length) {
            active.add(new Heartbeat.Active(
                    TRAIN,
                    node,
                    Map.of("all_reduce", trained[node]),
                    0,
                    Map.of(),
                    Map.of(),
                    Map.of("all_reduce", sizes[node])));
        } else {
            active.add(Heartbeat.Active.of(GENERATE, 0, Map.of("all_reduce", generated)));
        }
        if (node >= 2) {
            active.add(Heartbeat.Active.of(WEIGHTS, node - 2, Map.of("broadcast", node == 2 ? weightsAwaited : 0)));
        }
        cluster.send(node, Cluster.PID, new Heartbeat(cluster.now(), active, List.of(), true));
    }

    private void holdUp(int node, int calls) {
        Arrays.setAll(trained, other -> trained[other] + (other == node ? 0 : calls));
    }

    @Test
    void aStalledTrainerIsNamedWhileTheGeneratorGoesOn() {
        holdUp(1, 1);
        run(200, false);

        assertThat(Cluster.named(cluster.last(Kind.STALLED_RANK))).containsExactly("n1");
        assertThat(cluster.of(Kind.NO_HANG)).allMatch(finding -> finding.incident() == null);
    }

    @Test
    void aTrainerThatCrashesIsNamedWhileTheGeneratorGoesOn() {
        cluster.alive = node -> node != 1;
        holdUp(1, 1);
        run(200, false);

        assertThat(Cluster.named(cluster.last(Kind.MISSING_HEARTBEAT))).containsExactly("n1");
        assertThat(cluster.of(Kind.NO_HANG)).allMatch(finding -> finding.incident() == null);
    }

    @Test
    void trainersThatRestOrWaitForABusyGeneratorAreNoHang() {
        run(200, false);
        weightsAwaited++;
        holdUp(2, 1);
        run(200, false);

        assertThat(cluster.of(Kind.STALLED_RANK)).isEmpty();
    }

    @Test
    void aRankThatCalledWithAnotherSizeIsNamed() {
        generates = false;
        sizes[1] = 4;
        run(90, false);

        assertThat(Cluster.named(cluster.last(Kind.STALLED_RANK))).containsExactly("n1");
    }

    @Test
    void aRememberedPauseExcusesTheSameRankOnlyAtTheSameCall() {
        for (int pause = 0; pause < 2; pause++) {
            holdUp(0, 1);
            run(120, false);
            trained[0]++;
            run(200, true);
        }
        assertThat(cluster.of(Kind.STALLED_RANK))
                .extracting(finding -> finding.incident().id())
                .containsOnly(cluster.of(Kind.STALLED_RANK).get(0).incident().id());

        holdUp(0, 3);
        run(80, false);

        assertThat(cluster.last(Kind.STALLED_RANK).time()).isGreaterThan(cluster.now() - 20 * SECOND);
    }
}
