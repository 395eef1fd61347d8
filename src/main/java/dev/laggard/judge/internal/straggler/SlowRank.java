package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.SpikeTest;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A process that one of its tests has found slow.
 *
 * @param figures what the test measured; its {@code lostShare} is the part of the job's time that the excess amounts to
 * @param spikes set if the measure is {@link Measure#SPIKES}
 */
record SlowRank(
        TrainingProcess process,
        Measure measure,
        long since,
        long lastSlowAt,
        Cusum.Reading figures,
        @Nullable SpikeTest spikes) {

    /** From the most exact to the least. */
    enum Measure {
        WORK,
        OWN_PAST,
        SPIKES,
        LATENESS
    }

    static SlowRank of(TrainingProcess process, Measure measure, Cusum test) {
        return new SlowRank(process, measure, test.since(), test.lastSlowAt(), test.figures(), null);
    }

    static SlowRank of(TrainingProcess process, SpikeTest test) {
        double share = test.lostShare();
        var figures = new Cusum.Reading(Math.log1p(share), share, share, 0);
        return new SlowRank(process, Measure.SPIKES, test.since(), test.lastSpikeAt(), figures, test);
    }

    Node node() {
        return process.node();
    }

    WorkState state() {
        return Objects.requireNonNull(process.work());
    }

    double share() {
        return Math.max(0, Math.min(1, figures.lostShare()));
    }
}
