package dev.laggard.simulate;

/** Seeded randomness (SplitMix64) that gives the same numbers on every JDK. */
final class Noise {
    private static final long GAMMA = 0x9e3779b97f4a7c15L;
    private long state;

    /** An independent stream for each purpose and index. */
    Noise(long seed, String purpose, long index) {
        state = mix(mix(mix(seed) + purpose.hashCode()) + index);
    }

    /** A stream of its own for one step, rank or the like, whatever has been drawn from this one. */
    static Noise keyed(long seed, long first, long second) {
        return new Noise(mix(mix(seed + first) + second));
    }

    private Noise(long state) {
        this.state = state;
    }

    private static long mix(long value) {
        long z = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }

    long bits() {
        state += GAMMA;
        return mix(state);
    }

    /** From 0 up to 1. */
    double uniform() {
        return (bits() >>> 11) * 0x1p-53;
    }

    double between(double least, double most) {
        return least + (most - least) * uniform();
    }

    /** Mean 0 and deviation 1: the sum of four uniform numbers, so never beyond 3.5. */
    double bell() {
        long bits = bits();
        long sum = (bits & 0xffff) + (bits >>> 16 & 0xffff) + (bits >>> 32 & 0xffff) + (bits >>> 48);
        return (sum - 131_070) * (1.7320508 / 65_536);
    }

    /** Near 1, with the given deviation, which must be under 0.28. */
    double factor(double spread) {
        return 1 + spread * bell();
    }
}
