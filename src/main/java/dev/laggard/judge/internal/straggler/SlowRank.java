package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Holdup;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.Stretch;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.model.WorkState;
import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.SpikeTest;
import dev.laggard.verdict.Suspect;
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

    /** Two runs of evidence began together if within this time, or this many steps. */
    private static final long TOGETHER = 20 * SECOND;

    private static final int TOGETHER_STEPS = 5;

    /** From the most exact to the least. */
    enum Measure {
        SPEED,
        WORK,
        OWN_PAST,
        SPIKES,
        LOST_TIME,
        STRETCH,
        LATE_HOST,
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

    static SlowRank of(TrainingProcess process, Stretch stretch) {
        double usual = 1 / stretch.factor();
        var figures = new Cusum.Reading(Math.log(stretch.factor()), 1 - usual, 1, usual);
        return new SlowRank(process, Measure.STRETCH, stretch.since(), stretch.lastAt(), figures, null);
    }

    static SlowRank of(TrainingProcess process, Holdup holdup) {
        return holdup.isLateHost()
                ? lateHost(
                        process,
                        holdup.since(),
                        holdup.lastSlowAt(),
                        holdup.figures().lostShare(),
                        holdup.addedLateness())
                : new SlowRank(process, Measure.LOST_TIME, holdup.since(), holdup.lastSlowAt(), holdup.figures(), null);
    }

    /** @param lateness of its enqueues, which the figures give in seconds as its own */
    static SlowRank lateHost(TrainingProcess process, long since, long lastSlowAt, double share, double lateness) {
        var figures = new Cusum.Reading(-Math.log1p(-share), share, lateness / SECOND, 0);
        return new SlowRank(process, Measure.LATE_HOST, since, lastSlowAt, figures, null);
    }

    /** Whether it was found from the job's loss of pace, with all other nodes waiting. */
    boolean isHoldup() {
        return needsNoTimedWaits() || state().holdup() != null;
    }

    /** Whether it was found in a way that waiting in untimed calls cannot mislead. */
    boolean needsNoTimedWaits() {
        return measure == Measure.LATE_HOST || measure == Measure.STRETCH;
    }

    SlowRank from(long onset) {
        return new SlowRank(process, measure, onset, lastSlowAt, figures, spikes);
    }

    /** With what another test that finds it too can add: later readings, or a far greater excess. */
    SlowRank spanning(Cusum other) {
        Cusum.Reading greater =
                other.figures().lostShare() > Victims.ALIKE * figures.lostShare() ? other.figures() : figures;
        return new SlowRank(
                process,
                measure,
                Math.min(since, other.since()),
                Math.max(lastSlowAt, other.lastSlowAt()),
                greater,
                spikes);
    }

    /** The longest single delay that it has caused, or 0 if that is not known. */
    long longestDelay() {
        Holdup holdup = state().holdup();
        return spikes != null ? spikes.longestMicros() : holdup != null ? holdup.longestDelay() : 0;
    }

    /** The same for the time from one delay to the next. */
    long interval() {
        Holdup holdup = state().holdup();
        return spikes != null ? spikes.interval() : holdup != null ? holdup.interval() : 0;
    }

    /** Whether its own work was compared with its peers'. */
    boolean isOwnWork() {
        return measure == Measure.SPEED || measure == Measure.WORK;
    }

    boolean beganWith(long onset, TrainingJob job) {
        return Math.abs(onset - since) <= Math.max(TOGETHER, TOGETHER_STEPS * job.stepMicros());
    }

    /** Whether its node is named for its compute already. */
    boolean isNamedIn(TrainingJob job) {
        return job.stragglers().isNamed(node(), Suspect.Cause.COMPUTE);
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
