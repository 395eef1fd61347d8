package dev.laggard.judge.internal.model;

import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The communicators in which a process does its work, as against those of a monitoring thread or of rare statistics.
 *
 * @param busiest the calls a second in its busiest communicator, among those that carry data if any does
 */
public record UsualWork(TrainingProcess process, boolean carriesData, double busiest) {
    /** A communicator with fewer calls than the busiest by this factor may be another thread's. */
    private static final int MAX_RATE_RATIO = 4;

    /** Small calls at a higher rate than this, a second, are work such as generating tokens. Monitors tick slower. */
    private static final double MAX_MONITOR_RATE = 2;

    public static UsualWork of(TrainingProcess process) {
        boolean carriesData = openCommunicators(process).anyMatch(Communicator::carriesData);
        double busiest = openCommunicators(process)
                .filter(communicator -> communicator.carriesData() == carriesData)
                .mapToDouble(Communicator::callsPerSecond)
                .max()
                .orElse(0);
        return new UsualWork(process, carriesData, busiest);
    }

    private static Stream<Communicator> openCommunicators(TrainingProcess process) {
        return process.memberships().stream()
                .filter(member -> !member.isClosed())
                .map(CommunicatorRank::communicator);
    }

    public boolean includes(Communicator communicator) {
        double rate = communicator.callsPerSecond();
        return MAX_RATE_RATIO * rate >= busiest
                && (communicator.carriesData() || !carriesData || rate > MAX_MONITOR_RATE);
    }

    /** Whether its calls are small and few, and went on at the same pace when the work stopped. */
    public static boolean isMonitor(Communicator communicator, long workStoppedAt) {
        return !communicator.carriesData()
                && communicator.callsPerSecond() <= MAX_MONITOR_RATE
                && communicator.beat().wasKeptThrough(workStoppedAt)
                && communicator.members().stream()
                        .allMatch(member -> openCommunicators(member.process()).anyMatch(Communicator::carriesData));
    }

    /** Of the communicator in which it last did that work; null if it has none. */
    public @Nullable Progress progress() {
        return openCommunicators(process)
                .filter(this::includes)
                .map(Communicator::progress)
                .max(Comparator.comparingLong(Progress::last))
                .orElse(null);
    }
}
