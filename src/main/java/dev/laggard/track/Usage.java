package dev.laggard.track;

import java.util.List;

/**
 * How a process has used a communicator so far, and how well CoMMA timed it.
 *
 * @param timed large collectives with an end; {@code proxied} counts those that also show the GPU's arrival
 * @param untimed large collectives that were reclaimed
 * @param sendPeers the first few that it sent to
 * @param nodeProxied those of {@code proxied} that show only when the last GPU of its node arrived
 * @param nvlsSkipped those of {@code timed} that show no arrival because they ran under NVLS
 * @param oneWaySends timed calls in which it sent to a peer without receiving from it
 */
public record Usage(
        long comm,
        int rank,
        long timed,
        long proxied,
        long untimed,
        long sends,
        long timedReceives,
        List<Integer> sendPeers,
        long nodeProxied,
        long nvlsSkipped,
        long untimedSends,
        long oneWaySends) {

    public Usage(
            long comm,
            int rank,
            long timed,
            long proxied,
            long untimed,
            long sends,
            long timedReceives,
            List<Integer> sendPeers) {
        this(comm, rank, timed, proxied, untimed, sends, timedReceives, sendPeers, 0, 0, 0, 0);
    }
}
