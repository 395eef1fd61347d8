package dev.laggard.track;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.telemetry.OperationName;
import dev.laggard.track.internal.Lap;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StepClockTest {
    private static final long START = 1_800_000_000 * SECOND;
    private static final long BUCKET = 25 << 20;
    private static final long LAYER = 4 << 20;

    private final StepClock clock = new StepClock();
    private long now = START;

    /** A third of each step is a forward pass with no reductions. A small all-reduce ends it. */
    private void train(long comm, OperationName gradients, long bytes, int steps, double seconds) {
        long step = Math.round(seconds * SECOND);
        for (int i = 0; i < steps; i++) {
            for (int call = 1; call <= 20; call++) {
                clock.add(comm, gradients, bytes, now + step / 3 + call * step / 31);
            }
            now += step;
            clock.add(comm, OperationName.ALL_REDUCE, 4, now);
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.5, 2, 12})
    void aStepIsFoundAmongLayersThatAreAllAlike(double seconds) {
        train(1, OperationName.REDUCE_SCATTER, LAYER, 6, seconds);

        assertThat(clock.stepMicros(now)).isEqualTo(Math.round(seconds * SECOND));
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 150})
    void statisticsOnceInManyStepsAreNoStep(int every) {
        for (int i = 0; i < 5; i++) {
            train(1, OperationName.ALL_REDUCE, BUCKET, every, 2);
            clock.add(2, OperationName.ALL_REDUCE, 1 << 20, now);
        }

        assertThat(clock.stepMicros(now)).isEqualTo(2 * SECOND);
    }

    @Test
    void lapsStayShortAfterAGarbageCollection() {
        train(1, OperationName.ALL_REDUCE, BUCKET, 12, 0.6);
        now += SECOND / 2;
        train(1, OperationName.ALL_REDUCE, BUCKET, 2, 0.6);
        clock.takeLaps();

        train(1, OperationName.ALL_REDUCE, BUCKET, 10, 0.6);

        assertThat(clock.takeLaps()).extracting(Lap::calls).hasSize(5).containsOnly(40L);
    }

    @Test
    void lapsOfSmallBucketsOutliveACommunicator() {
        train(1, OperationName.ALL_REDUCE, LAYER, 10, 2);
        long kind = clock.takeLaps().stream()
                .reduce((earlier, later) -> later)
                .orElseThrow()
                .kind();

        train(2, OperationName.ALL_REDUCE, LAYER, 10, 2);

        assertThat(clock.takeLaps()).extracting(Lap::kind).hasSizeGreaterThan(5).containsOnly(kind);
    }

    @Test
    void aRareBarrierDoesNotTimeAJobOfSendsAlone() {
        for (int step = 1; step <= 100; step++) {
            now += 2 * SECOND;
            clock.add(1, OperationName.SEND, LAYER, now);
            if (step % 25 == 0) {
                clock.add(2, OperationName.ALL_REDUCE, 4, now);
            }
        }

        assertThat(clock.takeLaps()).extracting(Lap::micros).hasSize(99).containsOnly(2 * SECOND);
    }

    @Test
    void lapsHoldWholeStepsAndOutliveACommunicator() {
        train(1, OperationName.ALL_REDUCE, BUCKET, 6, 2);
        long kind = clock.takeLaps().get(4).kind();

        train(2, OperationName.ALL_REDUCE, BUCKET, 5, 2);

        assertThat(clock.takeLaps())
                .extracting(Lap::kind, Lap::micros, Lap::calls)
                .hasSize(5)
                .containsOnly(Tuple.tuple(kind, 2 * SECOND, 20L));
    }
}
