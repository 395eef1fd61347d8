package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.verdict.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The job time that stragglers have cost: what the job took, less what it would have taken at its pace before them. With
 * no earlier pace, as in a job that was slow from its first step, it goes by the suspects' measured excess.
 */
public final class LostTime {
    /** A fault begins somewhat before the first evidence of it. */
    private static final long LEAD = 15 * SECOND;

    private static final long PAUSE = 10 * SECOND;

    private long comm;
    private double healthyPace = Double.NaN;
    private long chargedUpTo;
    private double lostMicros;
    private double share;
    private long wallSeen;
    private long since;
    private long slowUntil;
    /** The end of the time that laps account for. */
    private long measuredUpTo;

    public static LostTime from(TrainingJob job, long since, long warmUp) {
        LostTime toll = new LostTime();
        // Nothing is compared during warm-up, so evidence from the first slices is a fault from the first step.
        toll.since = since - job.firstSeen() < warmUp + LEAD ? job.firstSeen() : since;
        toll.chargedUpTo = toll.since;
        job.communicators().stream()
                .filter(communicator -> communicator.slicer != null && communicator.slicer.pace.isKnown(since - LEAD))
                .max(Comparator.comparingInt(
                        communicator -> communicator.members().size()))
                .ifPresent(communicator -> {
                    toll.comm = communicator.hash();
                    toll.healthyPace =
                            Objects.requireNonNull(communicator.slicer).pace.before(since - LEAD);
                    toll.chargedUpTo = since - LEAD;
                });
        return toll;
    }

    /** Returns the time newly lost. */
    public long charge(TrainingJob job, double measuredShare, long now) {
        long before = lost();
        slowUntil = measuredShare > 0 ? Math.min(now, job.progress().last()) : slowUntil;
        Throughput pace = Double.isNaN(healthyPace) ? null : paceOf(job);
        if (pace != null) {
            chargeLaps(pace.after(chargedUpTo));
        } else {
            share = measuredShare;
            // A job that stands still loses its time to the hang.
            long until = Math.min(now, job.progress().last());
            lostMicros += share * Math.max(0, until - chargedUpTo);
            chargedUpTo = Math.max(chargedUpTo, until);
        }
        return lost() - before;
    }

    private @Nullable Throughput paceOf(TrainingJob job) {
        for (Communicator communicator : job.communicators()) {
            if (communicator.hash() == comm && communicator.slicer != null) {
                return communicator.slicer.pace;
            }
        }
        return null;
    }

    private void chargeLaps(List<Throughput.Lap> laps) {
        for (Throughput.Lap lap : laps) {
            double healthy = healthyPace * (double) lap.collectives();
            double lost = (double) lap.wall() - healthy;
            if (lost < PAUSE || lost < 4 * healthy / Math.max(0.1, 1 - share)) {
                lostMicros += lost;
                // The laps before the evidence are mostly healthy, and would water the share down.
                wallSeen += lap.wall();
                long span = Math.min(Math.max(lap.wall(), wallSeen - LEAD), 12 * lap.wall());
                share += (lost - share * (double) lap.wall()) / (double) span;
            }
            chargedUpTo = lap.at();
            measuredUpTo = lap.ended();
        }
    }

    private long lost() {
        // The job is still losing time while its latest records are on their way.
        long unmeasured = measuredUpTo == 0 ? 0 : Math.max(0, slowUntil - measuredUpTo);
        return Math.round(Math.max(0, lostMicros + Math.max(0, share) * Math.min(unmeasured, 2 * LEAD)));
    }

    /** For an incident that is over, the share is its mean: the latest laps are healthy again. */
    public Finding.Cost finalCost(TrainingJob job) {
        share = lostMicros / Math.max(SECOND, slowUntil - since);
        return cost(job);
    }

    public Finding.Cost cost(TrainingJob job) {
        return new Finding.Cost(
                Math.max(0, Math.min(1, share)), lost(), job.processes().size(), job.nodeCount());
    }
}
