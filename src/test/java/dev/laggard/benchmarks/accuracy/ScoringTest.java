package dev.laggard.benchmarks.accuracy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.simulate.Simulation;
import dev.laggard.simulate.Truth;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScoringTest {
    private static final long SECOND = 1_000_000;
    private static final long ONSET = 1_000 * SECOND;
    private static final List<Truth> SLOW_LINK =
            List.of(new Truth(Fault.slowLink(0, 3), ONSET, List.of("sender"), List.of("receiver")));

    private static Alarm slow(long secondsAfterOnset, String... nodes) {
        return new Alarm(ONSET + secondsAfterOnset * SECOND, false, List.of(nodes));
    }

    @Test
    void anInnocentCountsOnceAndTheFarEndOfALinkNotAtAll() {
        Score score = Score.of(SLOW_LINK, List.of(slow(10, "other"), slow(20, "sender", "receiver", "other")));

        assertThat(score).isEqualTo(new Score(1, 1, 1, false, OptionalDouble.of(20), 1));
    }

    @Test
    void namingTheCulpritTooEarlyOrForTheWrongSortOfFaultIsAMistake() {
        Score wrong = new Score(1, 0, 1, false, OptionalDouble.empty(), 1);

        assertThat(Score.of(SLOW_LINK, List.of(slow(-1, "sender")))).isEqualTo(wrong);
        assertThat(Score.of(SLOW_LINK, List.of(new Alarm(ONSET, true, List.of("sender")))))
                .isEqualTo(wrong);
    }

    @Test
    void aTargetWithNothingMeasuredIsMissed() {
        assertThat(Target.of(List.of(Section.values()), List.of())).isNotEmpty().noneMatch(Target::isMet);
    }

    @Test
    void thePlainMethodsFindWhatTheyAreMadeFor() {
        Simulation slow = Scenario.ddp(4).with(Fault.slowGpu(9, 1.3).at(60)).build();
        Simulation stalled = Scenario.ddp(4).with(Fault.stall(9).at(60)).build();
        Simulation crashed = Scenario.ddp(4).with(Fault.crash(9).at(60)).build();

        assertThat(List.of(
                        score(Extremes.lastToArrive(), slow),
                        score(new FixedTimeout(60 * SECOND), stalled),
                        score(new FixedTimeout(60 * SECOND), crashed)))
                .allMatch(score -> score.found() == 1 && score.innocents() == 0);
        assertThat(score(Extremes.longestDuration(), slow).found())
                .as("the slow rank waits least")
                .isZero();
    }

    private static Score score(Method method, Simulation simulation) {
        simulation.batches().forEach(method::accept);
        return Score.of(simulation.truth(), method.finish(simulation.endMicros()));
    }

    private static List<Trial> trials(Section section) {
        return LongStream.range(100_000, 100_000 + section.jobs)
                .mapToObj(seed -> Trials.draw(section, seed, 8_192, Profile.FULL))
                .toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"SLOWDOWNS", "JOB_WIDE", "HANGS", "HEALTHY"})
    void aSectionCoversItsFaultsAndAlgorithmsAndMostOfItsJobsOverlap(Section section) {
        List<Trial> trials = trials(section);

        assertThat(trials).extracting(Trial::trouble).containsAll(Trouble.of(section));
        assertThat(trials).filteredOn(trial -> !trial.shape().isSerial()).hasSizeGreaterThan(section.jobs / 2);
        assertThat(trials.toString()).contains(", tree", "nvls_tree", "sockets", "calls a second");
    }

    @Test
    void slowdownsComeInEveryShapeAndSize() {
        List<Trial> trials = trials(Section.SLOWDOWNS);

        assertThat(trials).extracting(Trial::shape).containsAll(Shape.ALL);
        assertThat(trials).extracting(trial -> trial.simulation().ranks()).contains(2, 8, 12, 64, 512, 4_096, 8_192);
        assertThat(trials).anyMatch(trial -> trial.simulation().callsPerSecond() > 1_100);
    }

    @Test
    void healthyJobsRunThirtyDaysInEveryShapeAndOneOfThemLarge() {
        List<Trial> trials = trials(Section.HEALTHY);

        assertThat(trials).extracting(Trial::shape).containsAll(Shape.ALL);
        assertThat(trials.stream().mapToDouble(Trial::days).sum()).isGreaterThanOrEqualTo(30);
        assertThat(trials.stream()
                        .filter(trial -> trial.simulation().ranks() >= 256)
                        .mapToDouble(Trial::days)
                        .sum())
                .isGreaterThan(0.999);
    }

    @Test
    void theSettingsChangeNothingElseOfAJob() {
        Trial full = Trials.draw(Section.SLOWDOWNS, 100_004, 16, Profile.FULL);
        Trial plain = Trials.draw(Section.SLOWDOWNS, 100_004, 16, Profile.DEFAULT);

        assertThat(plain.simulation().toString())
                .isEqualTo(full.simulation().toString().replace("full settings", "default settings"));
        assertThat(plain.simulation().lostMicros(plain.simulation().endMicros()))
                .isEqualTo(full.simulation().lostMicros(full.simulation().endMicros()));
    }

    private static Trial trial(Section section, Fault... faults) {
        Simulation simulation = Scenario.ddp(4).seconds(1_000).with(faults).build();
        return new Trial(
                section, 0, Profile.FULL, simulation, Shape.SERIAL_DDP, Trouble.SLOW_GPU, List.of(faults), 2, true, "");
    }

    private static Finding finding(Trial trial, double time, Kind kind, String id, Finding.State state, int... ranks) {
        Simulation simulation = trial.simulation();
        List<Suspect.Worker> workers = IntStream.of(ranks)
                .mapToObj(rank -> new Suspect.Worker(1, rank, "", "", "", ""))
                .toList();
        Suspect node = new Suspect(
                simulation.instance(2), "", "", "", "", workers, null, Action.NONE, Confidence.HIGH, List.of());
        return new Finding(
                "",
                simulation.micros(time),
                0,
                kind,
                "",
                new Finding.Incident(id, 0, 0, state),
                Finding.Context.NONE,
                List.of(node),
                0,
                Action.NONE,
                Confidence.HIGH,
                Evidence.NONE,
                List.of(),
                null);
    }

    @Test
    void aSiblingOfTheFaultyRankIsInnocentButNotOnASlowNode() {
        Trial gpu = trial(Section.SLOWDOWNS, Fault.slowGpu(9, 2));
        List<Finding> findings = List.of(finding(gpu, 20, Kind.STRAGGLERS, "a", Finding.State.OPEN, 8, 9, 10));

        assertThat(Conduct.of(gpu, findings))
                .extracting(Conduct::namedRank, Conduct::innocentRanks)
                .containsExactly(true, 2);
        assertThat(Conduct.of(trial(Section.SLOWDOWNS, Fault.slowNode(2, 2)), findings)
                        .innocentRanks())
                .isZero();
    }

    @Test
    void anIncidentStandsIfItIsTheOnlyOneAndClearsNoSoonerThanTheJobEnds() {
        Trial trial = trial(Section.SLOWDOWNS, Fault.slowGpu(9, 2).bursts(60, 20));
        Finding opens = finding(trial, 20, Kind.STRAGGLERS, "a", Finding.State.OPEN);

        assertThat(Stream.of(
                                finding(trial, 1_000, Kind.NO_STRAGGLERS, "a", Finding.State.CLEARED),
                                finding(trial, 50, Kind.NO_STRAGGLERS, "a", Finding.State.CLEARED),
                                finding(trial, 80, Kind.STRAGGLERS, "b", Finding.State.OPEN))
                        .map(next -> Conduct.of(trial, List.of(opens, next)).stands()))
                .containsExactly(true, false, false);
    }

    @Test
    void aSlowdownIsHeldToTheTargetsByWhatItTrulyCosts() {
        Result costly =
                Result.of(trial(Section.SLOWDOWNS, Fault.slowGpu(9, 1.5).at(100).until(200)), false, finding -> {});
        Result cheap = Result.of(trial(Section.SLOWDOWNS, Fault.slowGpu(9, 1.02).at(100)), false, finding -> {});
        Result mixed = Result.of(
                trial(
                        Section.SLOWDOWNS,
                        Fault.slowGpu(1, 1.01).at(100),
                        Fault.slowGpu(9, 1.5).at(100)),
                false,
                finding -> {});

        assertThat(costly.share()).isBetween(0.28, 0.32);
        assertThat(List.of(costly, cheap, mixed)).extracting(Result::isDue).containsExactly(true, false, true);
        assertThat(mixed.ours().culprits()).isEqualTo(1);
    }
}
