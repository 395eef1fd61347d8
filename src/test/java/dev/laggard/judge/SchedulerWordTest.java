package dev.laggard.judge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.telemetry.JobState;
import dev.laggard.telemetry.Pulse;
import dev.laggard.telemetry.Source;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Status;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the scheduler says of a job ends its incidents, and excuses the exits that it caused. */
class SchedulerWordTest {
    private final Cluster cluster = new Cluster().run(100);

    private void say(JobState.State state, int... nodes) {
        for (int node : nodes) {
            cluster.send(node, Source.NO_PID, new JobState(cluster.now(), state));
        }
    }

    private List<Kind> opened() {
        return cluster.findings.stream()
                .filter(finding ->
                        finding.incident() != null && finding.incident().state() == Finding.State.OPEN)
                .filter(finding -> finding.action() != Action.NONE)
                .map(Finding::kind)
                .toList();
    }

    private void exit(int node) {
        cluster.alive = cluster.alive.and(other -> other != node);
        cluster.working = other -> false;
        cluster.run(1).send(node, Source.NO_PID, new Pulse(cluster.now(), true, List.of()));
    }

    @Test
    void cancellingAHungJobClosesItsIncidentAtOnce() {
        cluster.stall(1).run(90);
        exit(3);
        say(JobState.State.CANCELLED, 3);

        Finding cleared = cluster.run(1).last(Kind.NO_HANG);

        assertThat(cleared.incident().id())
                .isEqualTo(cluster.last(Kind.STALLED_RANK).incident().id());
        assertThat(cleared.message()).contains("was cancelled");
        cluster.run(200);
        assertThat(opened()).containsExactly(Kind.STALLED_RANK);
    }

    @ParameterizedTest
    @EnumSource(names = {"CANCELLED", "TIMEOUT", "REQUEUED", "PREEMPTED", "COMPLETED", "TERMINATED"})
    void anIntendedEndOpensNothingHoweverSlowlyTheProcessesGo(JobState.State state) {
        for (int node = 0; node < Cluster.NODES; node++) {
            exit(node);
            say(state, node);
            cluster.run(15);
        }
        cluster.run(120);

        assertThat(opened()).isEmpty();
        assertThat(cluster.statuses).noneMatch(Status::blind);
    }

    @Test
    void aCrashThatTheJobsScriptAnswersWithARequeueIsStillReportedAndThenClosed() {
        exit(2);
        say(JobState.State.RUNNING, 2);
        cluster.run(1).alive = node -> false;
        say(JobState.State.REQUEUED, 0, 1, 2, 3);
        cluster.run(40);

        assertThat(opened()).containsExactly(Kind.MISSING_HEARTBEAT);
        assertThat(Cluster.named(cluster.last(Kind.MISSING_HEARTBEAT))).containsExactly("n2");
        assertThat(cluster.last(Kind.NO_HANG).incident().state()).isEqualTo(Finding.State.CLEARED);
    }

    @Test
    void onePodThatIsTerminatedWhileTheRestWaitIsReported() {
        say(JobState.State.TERMINATED, 2);
        exit(2);
        cluster.run(100);

        Finding finding = cluster.last(Kind.MISSING_HEARTBEAT);
        assertThat(Cluster.named(finding)).containsExactly("n2");
        assertThat(finding.evidence().statements()).anyMatch(line -> line.contains("No node is at fault"));
    }

    @Test
    void aSuspendedJobIsNotJudgedAndAStallAfterItIsFoundAsQuicklyAsEver() {
        cluster.beating = node -> false;
        cluster.working = node -> false;
        cluster.run(15);
        say(JobState.State.SUSPENDED, 0, 1, 2, 3);
        cluster.run(900);
        assertThat(cluster.last(Kind.NO_HANG).message()).contains("suspended");

        cluster.beating = Cluster.ALL;
        cluster.working = Cluster.ALL;
        cluster.run(30);
        assertThat(opened()).isEmpty();

        cluster.stall(1).run(80);
        assertThat(opened()).containsExactly(Kind.STALLED_RANK);
    }

    @Test
    void aJobThatWorksOnAfterItWasSaidToHaveEndedIsJudgedAgain() {
        say(JobState.State.TERMINATED, 0, 1, 2, 3);

        cluster.run(120).stall(1).run(90);

        assertThat(opened()).containsExactly(Kind.STALLED_RANK);
    }
}
