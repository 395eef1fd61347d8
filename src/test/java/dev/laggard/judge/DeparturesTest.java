package dev.laggard.judge;

import static dev.laggard.judge.Cluster.named;
import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.Outage;
import dev.laggard.telemetry.Pulse;
import dev.laggard.telemetry.Source;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Status;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Departures that look like one node's crash and are not, and hangs that a departure could hide. */
class DeparturesTest {
    private final Cluster cluster = new Cluster();

    @Test
    void aWatchdogsVictimIsNotBlamedEvenBeforeTheStallIsDue() {
        cluster.run(3).stall(0).run(500);
        cluster.alive = node -> node != 2;

        cluster.run(30);

        assertThat(cluster.of(Kind.MISSING_HEARTBEAT)).isEmpty();
        assertThat(named(cluster.last(Kind.STALLED_RANK))).containsExactly("n0");
    }

    @Test
    void whenAllHeartbeatsStopTheFirstToHaveStoppedIsNotBlamed() {
        cluster.run(100).beating = node -> false;

        cluster.run(300);

        assertThat(cluster.findings).allMatch(finding -> finding.nodes().isEmpty());
        assertThat(cluster.of(Kind.WORKLOAD_NOT_REPORTING)).isNotEmpty();
        assertThat(cluster.last(Kind.NO_HANG).time())
                .isLessThan(cluster.of(Kind.WORKLOAD_NOT_REPORTING).get(0).time());
    }

    @Test
    void theFirstAgentToReconnectAfterAKillIsNotBlamed() {
        cluster.run(100).delayed = Cluster.ALL;
        cluster.detector.accept(new Outage(cluster.now(), cluster.now() + 120 * SECOND, "telemetry-0"));
        cluster.run(60).alive = node -> false;
        cluster.run(60).delayed = node -> node != 3;
        cluster.run(4).delayed = node -> false;

        cluster.run(60);

        assertThat(cluster.of(Kind.MISSING_HEARTBEAT)).isEmpty();
        assertThat(cluster.of(Kind.MISSING_COMMUNICATOR)).isNotEmpty();
    }

    @Test
    void aBacklogOfOldHeartbeatsDoesNotClearACrash() {
        cluster.run(100).delayed = node -> node == 1;
        cluster.run(200).alive = node -> node != 2;
        cluster.stall(2).run(40).delayed = node -> false;

        cluster.run(120);

        assertThat(named(cluster.last(Kind.MISSING_HEARTBEAT))).containsExactly("n2");
        assertThat(cluster.last(Kind.MISSING_HEARTBEAT).time()).isGreaterThan(cluster.now() - 61 * SECOND);
        assertThat(cluster.of(Kind.STALLED_RANK)).isEmpty();
    }

    @Test
    void ranksThatNeverFinishAfterTheRestClosedAreAStallOfNobody() {
        cluster.run(100).stall(0).close(0);
        cluster.close(1);

        assertThat(cluster.run(500).of(Kind.STALLED_RANK)).isEmpty();
        assertThat(cluster.run(150).last(Kind.STALLED_RANK).nodes()).isEmpty();
    }

    @Test
    void oneRankThatClosesDoesNotMakeAKillACleanEnd() {
        cluster.run(100).stall(0).close(0);
        cluster.run(30).alive = node -> false;

        cluster.run(30);

        assertThat(named(cluster.last(Kind.MISSING_HEARTBEAT))).containsExactly("n0");
        assertThat(cluster.findings).noneMatch(finding -> finding.message().contains("cleanly"));
    }

    @Test
    void aProcessThatCannotBeKilledDoesNotKeepTheOldAttemptsIncidentOpen() {
        cluster.run(100).stall(0).run(90);
        String stall = cluster.last(Kind.STALLED_RANK).incident().id();
        cluster.heard = node -> false;

        for (long second = 0; second < 90; second++) {
            cluster.run(1);
            for (int node = 0; node < Cluster.NODES; node++) {
                var counters = Heartbeat.Active.of(2, node, Map.of("all_reduce", second));
                cluster.send(node, 200, new Heartbeat(cluster.now(), List.of(counters), List.of(), true));
                cluster.send(
                        node,
                        Source.NO_PID,
                        new Pulse(cluster.now(), true, node == 0 ? List.of(100L, 200L) : List.of(200L)));
            }
        }

        assertThat(cluster.of(Kind.NO_HANG))
                .map(Finding::incident)
                .anyMatch(incident -> incident != null && incident.id().equals(stall));
    }

    @Test
    void theCrashOfAStalledRankReplacesTheStall() {
        cluster.run(100).stall(1).run(90).alive = node -> node != 1;
        cluster.run(20);

        assertThat(named(cluster.last(Kind.MISSING_HEARTBEAT))).containsExactly("n1");
        assertThat(cluster.statuses.get(cluster.statuses.size() - 1).incidents())
                .extracting(Status.OpenIncident::kind)
                .containsExactly(Kind.MISSING_HEARTBEAT);
    }

    @Test
    void aStallWhoseProcessesHaveGoneAdvisesNoStackTrace() {
        cluster.run(100).stall(1).run(90).alive = node -> false;
        cluster.run(20);

        assertThat(named(cluster.last(Kind.STALLED_RANK))).containsExactly("n1");
        assertThat(cluster.last(Kind.STALLED_RANK).nextSteps()).noneMatch(step -> step.contains("py-spy"));
    }

    @Test
    void theRanksOfAnAttemptThatHasEndedAreNotCountedBesideTheNextOnes() {
        cluster.run(100).alive = node -> false;
        cluster.run(21).hasOtherProcess = Cluster.ALL;
        for (int node = 0; node < Cluster.NODES; node++) {
            var counters = Heartbeat.Active.of(2, node, Map.of("all_reduce", 0L));
            cluster.send(node, Cluster.OTHER_PID, new Heartbeat(cluster.now(), List.of(counters), List.of(), true));
        }
        cluster.run(20);

        assertThat(cluster.statuses)
                .flatExtracting(Status::nodes)
                .allMatch(node -> node.ranks().size() == 1);
    }

    @Test
    void whileTheStepIsUnknownALevelJobMayRestALittleLongerThanItHasBefore() {
        cluster.run(100).working = node -> false;
        cluster.run(55).working = Cluster.ALL;
        cluster.run(150).working = node -> false;

        assertThat(cluster.run(72).of(Kind.STALLED_RANK)).isEmpty();
        assertThat(cluster.run(30).of(Kind.STALLED_RANK)).isNotEmpty();
    }

    @Test
    void oneLongCompilationDoesNotPutALaterStallOffForAnHour() {
        cluster.run(3).working = node -> false;
        cluster.run(420).working = Cluster.ALL;

        cluster.run(30).stall(1).run(900);

        assertThat(named(cluster.last(Kind.STALLED_RANK))).containsExactly("n1");
    }
}
