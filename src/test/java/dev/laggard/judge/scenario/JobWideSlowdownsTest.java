package dev.laggard.judge.scenario;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.laggard.simulate.Algorithm;
import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Losses of pace that must be reported of the job, and held against no node. */
class JobWideSlowdownsTest {
    /** Every rank's records are alike while one of them is slow. */
    private static Scenario hiddenExperts() {
        return Scenario.moe(2)
                .groupsOf(8)
                .hiddenAllToAll()
                .overlap()
                .full()
                .runAhead(0)
                .seconds(600);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 5})
    void anAllToAllGroupThatRunsBehindAnotherIsNotSlow(long seed) {
        Judged judged = new Judged(Scenario.recommender(2)
                .groupsOf(4)
                .overlap()
                .full()
                .algorithm(Algorithm.TREE)
                .withoutStepSync()
                .runAhead(50)
                .unevenSplits(0.04)
                .jitter(0.02)
                .unevenBatches(0.025)
                .step(1)
                .seconds(200)
                .seed(seed)
                .with(Fault.everyoneSlows(1.3).at(100)));

        assertThat(judged.blamed()).isEmpty();
        assertThat(judged.of(Kind.JOB_SLOWDOWN)).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {11, 12})
    void aRankBetweenTwoLateOnesHasNoSlowNicOverSockets(long seed) {
        Judged judged = new Judged(Scenario.recommender(4)
                .gpusPerNode(2)
                .groupsOf(2)
                .overlap()
                .full()
                .sockets()
                .runAhead(12)
                .unevenSplits(0.08)
                .unevenBatches(0.12)
                .step(1)
                .seconds(300)
                .seed(seed)
                .with(Fault.everyoneSlows(1.6).at(80).until(150)));

        assertThat(judged.blamed()).isEmpty();
    }

    @Test
    void aRankThatSendsForAHotTableOnItsNodeIsNotSlow() {
        Judged judged = new Judged(Scenario.recommender(3)
                .gpusPerNode(8)
                .groupsOf(24)
                .overlap()
                .full()
                .algorithm(Algorithm.TREE)
                .runAhead(6)
                .cpuLoad(0.8)
                .unevenSplits(0.06)
                .traffic(2.4)
                .step(1)
                .seconds(50)
                .seed(3)
                .with(Fault.hotExpert(21, 3)));

        assertThat(judged.blamed()).isEmpty();
    }

    @Test
    void delaysThatComeAndGoAreOneSlowdownUntilTheyEnd() {
        Judged judged = new Judged(
                hiddenExperts().with(Fault.slowHost(3, 2).oneStepIn(6).at(90).until(400)));

        Finding slowdown = judged.first(Kind.JOB_SLOWDOWN);
        Finding end = judged.clearing(slowdown);
        assertThat(judged.blamed()).isEmpty();
        assertThat(slowdown.incident().start()).isCloseTo(judged.run.micros(90), within(15 * SECOND));
        assertThat(judged.of(Kind.JOB_SLOWDOWN))
                .extracting(finding -> finding.incident().id())
                .containsOnly(slowdown.incident().id());
        assertThat(judged.seconds(end)).isBetween(400.0, 530.0);
        assertThat(end.cost().lostMicros()).isCloseTo(judged.run.lostMicros(end.time()), withinPercentage(20));
    }

    @Test
    void delaysThatTheJobHasAlwaysHadAreNoSlowdown() {
        Judged judged = new Judged(hiddenExperts().with(Fault.slowHost(3, 2).oneStepIn(6)));

        assertThat(judged.of(Kind.JOB_SLOWDOWN)).isEmpty();
    }
}
