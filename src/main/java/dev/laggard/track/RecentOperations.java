package dev.laggard.track;

/** The last few operations of a process, by which repeats are told from records that came out of order. */
final class RecentOperations {
    private static final int LENGTH = 64;
    private static final int HASH_BITS = 24;
    /** A key keeps this much of its time, which is twelve days. */
    private static final long TIME_MASK = -1L >>> HASH_BITS;

    enum Place {
        NEW,
        REPEATED,
        TOO_OLD
    }

    private long[] keys = {};
    private int next;
    private long latest;
    private long forgottenUpTo;

    /** Remembers the operation if it is new. */
    Place place(long time, long hash) {
        long key = time << HASH_BITS | hash >>> (Long.SIZE - HASH_BITS);
        if (time <= latest) {
            for (long known : keys) {
                if (known == key) {
                    return Place.REPEATED;
                }
            }
            if (time < forgottenUpTo) {
                return Place.TOO_OLD;
            }
        }
        if (keys.length == 0) {
            keys = new long[LENGTH];
        }
        if (keys[next] != 0) {
            long age = (latest - (keys[next] >>> HASH_BITS)) & TIME_MASK;
            forgottenUpTo = Math.max(forgottenUpTo, latest - age + 1);
        }
        keys[next] = key;
        next = (next + 1) % LENGTH;
        latest = Math.max(latest, time);
        return Place.NEW;
    }
}
