package dev.laggard.track;

/**
 * How release 0.1.0 compared ranks. Nothing makes or reads these any more.
 *
 * <p>A process's running totals at the end of a collective that its peers mark too. The difference of two marks is what
 * the process did between two moments that all ranks share, whatever their clocks say. Times are microseconds.
 *
 * @param id the same on every rank for the same collective
 * @param work time between one call's end and the next one's start
 * @param coarseWork the same as if small collectives had no records, since often only some ranks time them
 * @param small how many small collectives were timed
 * @param pattern a sum over the other timed calls, equal on ranks that made the same calls
 * @param collectives how many large collectives of this communicator ended
 * @param queued their time from enqueue to end
 * @param elsewhere time spent in all other timed calls, small collectives aside
 */
public record Mark(
        long comm,
        long id,
        long end,
        long work,
        long coarseWork,
        long small,
        long pattern,
        long collectives,
        long queued,
        long elsewhere) {
    /** Whether the id comes from counting records, as under CUDA graphs. A process that lost some then counts wrong. */
    public boolean isCounted() {
        return (id & 1) == 1;
    }
}
