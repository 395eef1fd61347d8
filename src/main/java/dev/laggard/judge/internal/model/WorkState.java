package dev.laggard.judge.internal.model;

import dev.laggard.judge.internal.stats.Cusum;
import dev.laggard.judge.internal.stats.SpikeTest;
import dev.laggard.track.internal.CallSite;
import dev.laggard.track.internal.Lap;
import dev.laggard.track.internal.Timings;
import dev.laggard.track.internal.WorkSample;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is known of how fast one process does its own work. */
public final class WorkState {
    /** The means below are over about this many windows. */
    private static final int MEMORY = 8;

    private final SampleQueue samples = new SampleQueue();
    private boolean hidesSmallCalls;

    private final Cusum work = new Cusum();
    private final Cusum speed = new Cusum();
    private final SiteRatios ratios = new SiteRatios();
    private final Timesheet timesheet = new Timesheet();
    private @Nullable Cusum lateness;
    private @Nullable SpikeTest spikes;
    private @Nullable Holdup holdup;
    private @Nullable ExcessProfile profile;
    private long comparedAt;

    private long commonRunSince;
    private long explainedAt;
    private boolean trails;
    private float trailing;
    private @Nullable Stretch stretch;
    private long unstretchedAt;

    private float busy;
    private float microsPerCall;
    private float hostBound;

    private boolean showsOwnArrivals;
    private float minorWaitExcess;
    private @Nullable DataExcuse dataExcuse;

    /** This tick's laps, which the job's pace takes from one process only. */
    private transient List<Lap> laps = List.of();

    private transient long lapsAt;

    void add(Timings timings, long now) {
        hidesSmallCalls = timings.hidesSmallCalls();
        if (timings.completeUpToTs() != 0) {
            samples.add(timings, now);
        }
        laps = lapsAt == now
                ? Stream.concat(laps.stream(), timings.laps().stream()).toList()
                : timings.laps();
        lapsAt = now;
    }

    public void noteWindow(WorkSample sample) {
        int calls = Math.max(1, sample.counts().calls());
        float weight = busy == 0 ? 1 : 1f / MEMORY;
        busy += weight * ((float) sample.gap() / sample.span() - busy);
        microsPerCall += weight * ((float) sample.span() / calls - microsPerCall);
        int gaps = sample.sites().stream().mapToInt(CallSite::count).sum();
        hostBound += gaps == 0 ? 0 : weight * ((float) sample.counts().hostBound() / gaps - hostBound);
    }

    /** Returns the recent mean, since a wait that straddles two windows makes one of them look long. */
    public double smoothMinorWait(double excessShare) {
        minorWaitExcess += ((float) excessShare - minorWaitExcess) / (MEMORY / 2f);
        return minorWaitExcess;
    }

    public void noteComparison(long at) {
        comparedAt = at;
    }

    /** The run of evidence that began then is shared by too many nodes to be a fault of this one. */
    public void noteCommon(long since) {
        commonRunSince = since;
    }

    /** Another rank, or its place in a tree, accounts for its evidence up to this time. */
    public void noteExplained(long at) {
        explainedAt = at;
        forgetSpikes();
    }

    /** A victim's habit can keep its evidence up for minutes after the fault that proved its cost. */
    public void dropExplainedEvidence() {
        for (Cusum test : new @Nullable Cusum[] {work, speed, lateness}) {
            if (test != null && test.isConfirmed() && test.since() < explainedAt) {
                test.drop();
            }
        }
    }

    /** Delays that have been accounted for must not add up with a later one. */
    public void forgetSpikes() {
        spikes = null;
    }

    public long explainedAt() {
        return explainedAt;
    }

    public boolean isCommon(long since) {
        return commonRunSince == since;
    }

    public SampleQueue samples() {
        return samples;
    }

    public List<Lap> laps(long now) {
        return lapsAt == now ? laps : List.of();
    }

    public boolean hidesSmallCalls() {
        return hidesSmallCalls;
    }

    /** The test of its work at each call site. */
    public Cusum work() {
        return work;
    }

    /** The test of its GPU's speed. */
    public Cusum speed() {
        return speed;
    }

    /** Whether that test has reached this part of its threshold, and each call site bears half of its excess out. */
    public boolean isSlowEverywhere(double part) {
        return speed.hasReached(part) && ratios.allShow(speed.figures().excess() / 2);
    }

    public void noteOwnArrivals(boolean shown) {
        showsOwnArrivals = shown;
    }

    /** Whether its last window showed enough of its own GPU's arrivals, rather than its node's. */
    public boolean showsOwnArrivals() {
        return showsOwnArrivals;
    }

    public Timesheet timesheet() {
        return timesheet;
    }

    public SiteRatios ratios() {
        return ratios;
    }

    /** The test of how late it enqueues its collectives; null unless that has been needed. */
    public @Nullable Cusum lateness() {
        return lateness;
    }

    public Cusum ensureLateness() {
        lateness = lateness == null ? new Cusum() : lateness;
        return lateness;
    }

    /** Null unless it has caused a sudden delay. */
    public @Nullable SpikeTest spikes() {
        return spikes;
    }

    public SpikeTest ensureSpikes() {
        spikes = spikes == null ? new SpikeTest() : spikes;
        return spikes;
    }

    /** Null unless the test of its work or of its speed has evidence. */
    public @Nullable ExcessProfile profile() {
        return profile;
    }

    /** Begins or ends that profile, and returns it. */
    public @Nullable ExcessProfile reviewProfile() {
        boolean isSuspected = work.hasReached(0) || speed.hasReached(0);
        profile = !isSuspected ? null : profile == null ? new ExcessProfile() : profile;
        return profile;
    }

    /** Null unless the job's lost time was found to be its own work. */
    public @Nullable Holdup holdup() {
        return holdup;
    }

    public void setHoldup(@Nullable Holdup found) {
        holdup = found;
    }

    /** Null unless its gaps are several times as long as they used to be. */
    public @Nullable Stretch stretch() {
        return stretch;
    }

    public Stretch ensureStretch(long since) {
        stretch = stretch == null ? new Stretch(since) : stretch;
        return stretch;
    }

    public void endStretch(long at) {
        stretch = null;
        unstretchedAt = at;
    }

    /** The end of the last window which showed that they are not. */
    public long unstretchedAt() {
        return unstretchedAt;
    }

    /** The end of the last window in which a slow GPU here would have shown. */
    public long comparedAt() {
        return comparedAt;
    }

    /** The part of its time with no call in flight. */
    public double busy() {
        return busy;
    }

    /** The time from one of its collectives to the next. */
    public double microsPerCall() {
        return microsPerCall;
    }

    /** The part of its gaps that ended as soon as the CPU had enqueued the next call. */
    public double hostBound() {
        return hostBound;
    }

    /** @param now whether that part is well above its peers' */
    public void noteTrailing(boolean now) {
        trails = now;
        trailing += ((now ? 1 : 0) - trailing) / (3 * MEMORY);
    }

    /** Whether it has been for several windows. A garbage collection or a warm-up makes one. */
    public boolean keepsTrailing() {
        return 9 * trailing > 1;
    }

    /** Whether it is, or has been for much of the last minute or two. A lead outlasts that sign of it. */
    public boolean trails() {
        return trails || 3 * trailing > 1;
    }

    /** Null unless it has taken part in an uneven all-to-all. */
    public @Nullable DataExcuse dataExcuse() {
        return dataExcuse;
    }

    public DataExcuse ensureDataExcuse() {
        dataExcuse = dataExcuse == null ? new DataExcuse() : dataExcuse;
        return dataExcuse;
    }
}
