package dev.laggard.judge;

import static dev.laggard.judge.Cluster.named;
import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.settings.Settings;
import dev.laggard.settings.WorkloadSettings;
import dev.laggard.telemetry.Announcement;
import dev.laggard.telemetry.Outage;
import dev.laggard.telemetry.Pause;
import dev.laggard.telemetry.Source;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Status;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SilenceTest {
    private final Cluster cluster = new Cluster();

    @Test
    void silenceDuringAnOutageProvesNothingAndTheTimeoutStartsAgainAfterIt() {
        cluster.run(100);
        long reopens = cluster.now() + 300 * SECOND;
        cluster.detector.accept(new Outage(cluster.now(), reopens, "telemetry-0"));
        cluster.heard = node -> false;

        cluster.run(400);

        assertThat(cluster.of(Kind.MISSING_COMMUNICATOR).get(0).time())
                .isBetween(reopens + 30 * SECOND, reopens + 32 * SECOND);
        assertThat(cluster.of(Kind.PIPELINE_OUTAGE)).isNotEmpty();
        assertThat(cluster.of(Kind.NO_HANG))
                .noneMatch(finding -> finding.time() > reopens - 299 * SECOND && finding.time() < reopens);
        assertThat(cluster.statuses).anyMatch(Status::blind);
    }

    @Test
    void anAgentThatDiesDuringACheckpointIsNotACrash() {
        cluster.run(100).stall(0).run(25);
        cluster.heard = node -> node != 2;

        cluster.run(90);

        assertThat(cluster.of(Kind.MISSING_HEARTBEAT)).isEmpty();
        assertThat(named(cluster.last(Kind.STALLED_RANK))).containsExactly("n0");
    }

    @Test
    void aNodeThatWentUnheardLongBeforeAStallIsNotBlamedForIt() {
        cluster.run(100);
        cluster.heard = node -> node != 2;

        cluster.run(100).stall(1).run(90);

        assertThat(cluster.of(Kind.MISSING_HEARTBEAT)).isEmpty();
        assertThat(named(cluster.last(Kind.NODE_NOT_REPORTING))).containsExactly("n2");
        assertThat(named(cluster.last(Kind.STALLED_RANK))).containsExactly("n1");
    }

    @Test
    void aWatchdogThatKillsAVictimDoesNotMoveTheBlame() {
        cluster.run(100).stall(1).run(90);
        cluster.alive = node -> node != 3;

        cluster.run(120);

        assertThat(cluster.of(Kind.MISSING_HEARTBEAT)).isEmpty();
        assertThat(cluster.of(Kind.STALLED_RANK))
                .isNotEmpty()
                .allMatch(finding -> named(finding).equals(List.of("n1")));
    }

    @Test
    void aDeclaredPauseHoldsOffAStallForNoLongerThanTheLimit() {
        cluster.run(100).stall(0);
        long declared = cluster.now();
        cluster.send(0, Source.NO_PID, new Pause(declared, 86_400 * SECOND));

        cluster.run(2_000);

        assertThat(cluster.of(Kind.STALLED_RANK).get(0).time())
                .isBetween(declared + 1_800 * SECOND, declared + 1_820 * SECOND);
    }

    @Test
    void processesAndRanksThatNeverStartAreReportedAfterTheStartupTimeout() {
        cluster.worldSize = 8;
        cluster.hasOtherProcess = node -> node == 3;
        cluster.run(1).send(3, Cluster.OTHER_PID, new Announcement(cluster.now()));

        cluster.run(590);
        assertThat(cluster.of(Kind.PROCESS_NOT_STARTED)).isEmpty();
        assertThat(cluster.of(Kind.MISSING_RANKS)).isEmpty();

        cluster.run(30);
        assertThat(named(cluster.last(Kind.PROCESS_NOT_STARTED))).containsExactly("n3");
        assertThat(cluster.last(Kind.MISSING_RANKS).message()).isEqualTo("4 of 8 ranks have never appeared.");
    }

    @Test
    void aForgottenWorkloadClosesItsIncidentsAndEndsItsGauges() {
        cluster.run(100);
        cluster.heard = node -> false;

        cluster.run(700);

        Finding.Incident vanished = cluster.last(Kind.MISSING_COMMUNICATOR).incident();
        Finding.Incident cleared = cluster.last(Kind.NO_HANG).incident();
        assertThat(cleared.id()).isEqualTo(vanished.id());
        assertThat(cleared.state()).isEqualTo(Finding.State.CLEARED);
        assertThat(cluster.statuses.get(cluster.statuses.size() - 1).last()).isTrue();
    }

    @Test
    void aWorkloadPastItsLimitSaysSo() {
        Cluster small =
                new Cluster(WorkloadSettings.of(Settings.of(JudgeSettings.ALL, Map.of("limit.processes", "3"))));

        small.run(30);

        assertThat(small.of(Kind.LIMIT_REACHED)).hasSize(1);
        assertThat(small.statuses.get(small.statuses.size() - 1).nodes()).hasSize(3);
    }
}
