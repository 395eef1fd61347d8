package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Throughput;
import dev.laggard.track.Mark;
import java.util.List;

/**
 * What a communicator's ranks did between two marks that they share.
 *
 * @param wall its length in microseconds
 * @param collectives how many large collectives of the communicator it holds
 */
record Window(long wall, long collectives, List<Sample> samples) {
    Throughput.Lap lap(long now) {
        Sample any = samples.get(0);
        return new Throughput.Lap(
                now, any.member().node().clock().toArrivalTime(any.to().end(), now), wall, collectives);
    }

    record Sample(CommunicatorRank member, Mark from, Mark to) {
        long wall() {
            return to.end() - from.end();
        }

        boolean isDated() {
            return member.node().clock().isKnown();
        }

        /** Its end in arrival time, which all nodes share. */
        long datedEnd() {
            return to.end() + member.process().node().clock().offset();
        }

        long work() {
            return to.work() - from.work();
        }

        long coarseWork() {
            return to.coarseWork() - from.coarseWork();
        }

        long small() {
            return to.small() - from.small();
        }

        long collectives() {
            return to.collectives() - from.collectives();
        }

        long queued() {
            return to.queued() - from.queued();
        }

        long elsewhere() {
            return to.elsewhere() - from.elsewhere();
        }

        /** Equal for ranks that made the same calls in the same place of the pipeline. A gap in the records changes it. */
        long role() {
            return (to.pattern() - from.pattern()) * 31 + member.process().stage();
        }
    }
}
