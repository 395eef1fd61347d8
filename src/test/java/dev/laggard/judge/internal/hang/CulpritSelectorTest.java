package dev.laggard.judge.internal.hang;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.judge.internal.ingest.DigestApplier;
import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Roster;
import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.waits.Shape;
import dev.laggard.judge.internal.waits.WaitRules.Selection;
import dev.laggard.settings.Settings;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Tally;
import dev.laggard.track.Digest;
import dev.laggard.track.ProcessDigest;
import dev.laggard.track.Usage;
import dev.laggard.verdict.Evidence;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CulpritSelectorTest {
    private static final long NOW = 1_800_000_000 * SECOND;

    /**
     * Each rank is on a node of its own. Communicators are parted by ";", and list their members as RANK:COUNTERS. The
     * counters are that of all-reduce and, after a "/", that of all-gather.
     */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "all are level,                 0:41 1:41 2:41 3:41,                     LEVEL,           ''",
        "one is behind,                 0:41 1:41 2:41 3:40,                     CHAIN,           3",
        "one of two is behind,          0:41 1:40,                               CHAIN,           1",
        "two are behind,                0:41 1:40 2:41 3:40 4:41,                CHAIN,           1 3",
        "one is ahead,                  0:42 1:41 2:41 3:41,                     MOST_ARE_BEHIND, ''",
        "a chain ends at its last link, 0:9 1:9 2:8; 2:71 3:70,                  CHAIN,           3",
        "one made another call,         0:41/7 1:41/7 2:41/7 3:40/8,             CYCLE,           3",
        "half made another call,        0:41/7 1:41/7 2:40/8 3:40/8,             AMBIGUOUS,       ''",
        "a cycle across communicators,  0:9 1:9 2:9 3:8; 3:5 0:4,                CYCLE,           3",
        "a cycle of equals,             0:9 1:8; 1:5 0:4,                        AMBIGUOUS,       ''",
        "two may wait for each other,   0:9 1:8; 2:9 3:8; 1:3 3:3,               AMBIGUOUS,       ''"
    })
    void culprits(String name, String communicators, Shape shape, String culprits) {
        Selection<TrainingProcess> selection = select(job(communicators), -1);

        assertThat(selection.shape()).isEqualTo(shape);
        assertThat(selection.culprits().stream()
                        .map(process -> process.node().instance())
                        .collect(Collectors.joining(" ")))
                .isEqualTo(culprits);
    }

    @Test
    void aRankThatMayWaitForAnUnheardOneIsNotNamed() {
        TrainingJob job = job("0:9 1:9 2:8; 2:5 3:5");

        assertThat(select(job, -1).culprits()).hasSize(1);
        assertThat(select(job, 3).culprits()).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({"its sends have finished, 0, 1", "one has begun, 524288, 0", "a LINK line was lost, 500000000, 1"})
    void aRankThatIsStuckInASendIsNotNamed(String name, long unfinished, int culprits) {
        TrainingJob job = job("0:9 1:9 2:8; 2:5 3:5");
        CommunicatorRank sender = job.communicators().get(1).member(0);
        long finished = 1L << 30;
        sender.setUsage(new Usage(sender.comm(), 0, 0, 0, 0, 100, 100, List.of(1)), NOW);
        sender.process()
                .onLink(
                        sender,
                        new Link(NOW, SECOND, Link.Form.WINDOW, sender.comm(), 0, 1, 100, finished, 1_000, 0),
                        NOW);
        var counters = new Heartbeat.Active(
                sender.comm(), 0, Map.of("all_reduce", 5L), finished + unfinished, Map.of(), Map.of());
        sender.process().onCounters(sender, counters, NOW, NOW);

        assertThat(select(job, -1).culprits()).hasSize(culprits);
    }

    @Test
    void theSampleOfWaitsLeadsFromTheCulpritOutwards() {
        TrainingJob job = job("0:9 1:9 2:8; 2:71 3:70");

        List<Evidence.Wait> waits = new WaitGraph(job, job.communicators(), process -> true)
                .sampleWaits(select(job, -1).culprits());

        assertThat(waits)
                .map(wait -> wait.waiters() + " at " + wait.waiterSeq() + " for "
                        + wait.awaited().instance() + " at " + wait.awaitedSeq())
                .containsExactly("1 at 71 for 3 at 70", "2 at 9 for 2 at 8");
    }

    private static Selection<TrainingProcess> select(TrainingJob job, int unheard) {
        WaitGraph graph = new WaitGraph(
                job, job.communicators(), process -> !process.node().instance().equals("" + unheard));
        return new CulpritSelector(job, graph).select();
    }

    private static TrainingJob job(String communicators) {
        Map<String, List<Heartbeat.Active>> byRank = new TreeMap<>();
        long comm = 0;
        for (String communicator : communicators.split(";", -1)) {
            comm++;
            int place = 0;
            for (String member : communicator.trim().split(" ", -1)) {
                String[] parts = member.split("[:/]", -1);
                Map<String, Long> counters = new TreeMap<>(Map.of("all_reduce", Long.parseLong(parts[1])));
                if (parts.length > 2) {
                    counters.put("all_gather", Long.parseLong(parts[2]));
                }
                byRank.computeIfAbsent(parts[0], rank -> new ArrayList<>())
                        .add(Heartbeat.Active.of(comm, place++, counters));
            }
        }
        Roster roster = new Roster();
        var applier =
                new DigestApplier(roster, new Tick(NOW, 0, new Thresholds(Settings.of(Thresholds.ALL, Map.of()))));
        byRank.forEach((rank, active) -> {
            List<Signal> heartbeat = List.of(new Heartbeat(NOW, active, List.of(), true));
            var process = new ProcessDigest("", 1, null, heartbeat, null, List.of(), List.of());
            applier.apply(new Digest("w", rank, NOW, Tally.NONE, "", false, List.of(process)));
        });
        roster.regroup(NOW);
        return roster.jobs().get(0);
    }
}
