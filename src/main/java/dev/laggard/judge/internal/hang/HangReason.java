package dev.laggard.judge.internal.hang;

import dev.laggard.judge.internal.model.HangState;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.verdict.Kind;

/** The three reasons that a hang can have, and how an incident of each one ends. */
enum HangReason {
    CRASH,
    STALL,
    VANISHED;

    static HangReason of(Kind kind) {
        return switch (kind) {
            case MISSING_HEARTBEAT -> CRASH;
            case STALLED_RANK -> STALL;
            case MISSING_COMMUNICATOR -> VANISHED;
            default -> throw new IllegalArgumentException(kind + " is no hang");
        };
    }

    /** Whether processes are left waiting, so that the hang costs GPU time and some node may be at fault. */
    boolean holdsGpus() {
        return this != VANISHED;
    }

    boolean hasRecovered(TrainingJob job, Departures departures) {
        return switch (this) {
            case CRASH ->
                job.progress().lowerBound() > job.hangs().openedAt()
                        && (departures.firstWave().isEmpty()
                                || departures.lastSeen() > job.hangs().openedAt());
            case STALL -> job.hangs().stalledSince() == 0;
            case VANISHED -> job.hangs().phase() != HangState.Phase.GONE;
        };
    }
}
