package dev.laggard.entry;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class StragglerSummaryTest {
    @Test
    void oneRank() {
        assertThat(summary(node("gpu-5", 21)))
                .isEqualTo("gpu-5 (rank 21, compute) costs the job 20% of its time; 15 s lost so far.");
    }

    @Test
    void manyNodesWithSeveralRanksOrNone() {
        assertThat(summary(node("a"), node("b", 4, 5), node("c", 9), node("d", 12)))
                .startsWith("a (compute), b (2 ranks, compute), c (rank 9, compute) and 1 more cost the job 20%");
    }

    private static Suspect node(String host, int... ranks) {
        var slowness = new Suspect.Slowness(Suspect.Cause.COMPUTE, 0, 0.3, "", 0, 0);
        List<Suspect.Worker> processes = Arrays.stream(ranks)
                .mapToObj(rank -> new Suspect.Worker(1, rank, "", "", "", ""))
                .toList();
        return new Suspect("1", host, "", "", "", processes, slowness, Action.INVESTIGATE, Confidence.HIGH, List.of());
    }

    private static String summary(Suspect... nodes) {
        return StragglerSummary.of(new Finding(
                "w",
                0,
                0,
                Kind.STRAGGLERS,
                "",
                null,
                Finding.Context.NONE,
                List.of(nodes),
                0,
                Action.INVESTIGATE,
                Confidence.HIGH,
                Evidence.NONE,
                List.of(),
                new Finding.Cost(0.2, 15 * SECOND, 32, 8)));
    }
}
