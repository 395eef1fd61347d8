package dev.laggard.judge.internal.stats;

/**
 * How much the excess of a communicator's healthy ranks varies, learned from the job itself.
 *
 * <p>The change of each rank over time shows the noise without being swollen by a steady straggler. Slices that share a
 * step are not independent, and each is worth less. That shows as ranks differing more from their last slice but one
 * than from their last or, if a step spans many slices, more from each other than from their own past.
 */
public final class NoiseModel {
    private static final double FLOOR = 0.012;
    private static final int MEMORY = 40;
    private static final int OUTLIER_MEMORY = 200;
    private static final double MAX_CORRELATION = 0.8;
    /** The mean distance between two draws from a normal distribution, in standard deviations. */
    private static final double MEAN_CHANGE = 1.128;

    private static final double OVER_CHANCE = 2;
    private static final double MAX_CAUTION = 4;
    private static final int CHANCE_MEMORY = 10_000;

    private final Change overOne = new Change();
    private final Change overTwo = new Change();
    private double amongRanks;
    private long spreadsSeen;
    private double chancePeak;
    private double outliers;
    private double samples;

    /** The standard deviation that changes over some distance imply. */
    private static final class Change {
        double sigma;
        /** From the last slice alone, if it had enough ranks; it follows a sudden rise. */
        double latest;

        long slices;
        int ranks;

        void add(double[] changes) {
            if (changes.length == 0) {
                return;
            }
            double typical = Quantiles.sampled(changes).median() / (Quantiles.QUARTILE * Math.sqrt(2));
            ranks = changes.length;
            latest = ranks >= 8 ? typical : 0;
            // One pause or the start of a fault must not count in full.
            double most = 4 * Math.max(FLOOR, slices == 0 ? typical : Math.max(sigma, latest));
            double sum = 0;
            for (double change : changes) {
                sum += Math.min(change, most);
            }
            sigma += (sum / ranks / MEAN_CHANGE - sigma) / Math.min(++slices, MEMORY);
        }
    }

    public void addChanges(double[] sinceLast, double[] sinceLastButOne) {
        overOne.add(sinceLast);
        overTwo.add(sinceLastButOne);
    }

    public void addSpread(double spread) {
        double most = spreadsSeen == 0 ? spread : 4 * Math.max(FLOOR, Math.max(amongRanks, overTime()));
        amongRanks += (Math.min(spread, most) - amongRanks) / Math.min(++spreadsSeen, MEMORY);
    }

    /** @param fresh how many of the slice's ranks jumped far out without having been suspected */
    public void addOutliers(int fresh, int ranks) {
        double kept = 1 - 1.0 / OUTLIER_MEMORY;
        outliers = kept * outliers + fresh;
        samples = kept * samples + ranks;
    }

    /** Notes the highest score among the runs of evidence that came to nothing in a slice. */
    public void addChancePeak(double peak) {
        chancePeak = Math.max(peak, chancePeak * (1 - 1.0 / CHANCE_MEMORY));
    }

    /** Pauses that cluster fit no bell curve, so evidence must also be well above what chance has lately reached. */
    public double threshold(double least) {
        return Math.max(least, Math.min(MAX_CAUTION * least, OVER_CHANCE * chancePeak));
    }

    /** The standard deviation of a rank's excess over time. */
    public double overTime() {
        return Math.max(overOne.sigma, overTwo.sigma);
    }

    public long slices() {
        return overOne.slices;
    }

    /** The standard deviation to weigh a slice against: what its sum over many slices would have, for each. */
    public double sigma() {
        double sigma = Math.max(overTime(), 0.7 * overOne.latest);
        double inflated = sigma * Math.sqrt(1 + 2 * correlation(overOne.sigma, overTime()));
        // The spread among few ranks is a rough figure, so only a clear difference counts.
        double spread = amongRanks / 1.2;
        if (spread > sigma) {
            double correlation = correlation(overOne.sigma, spread);
            inflated = Math.max(inflated, spread * Math.sqrt((1 + correlation) / (1 - correlation)));
        }
        // Ranks are measured against each other, so two of them are one observation.
        long observations = (overOne.ranks - 1) * Math.min(overOne.slices, MEMORY);
        double doubt = 1 + 1.5 / Math.sqrt((double) Math.max(1, observations));
        return Math.max(FLOOR, inflated * doubt);
    }

    private static double correlation(double sigmaOfNeighbours, double sigma) {
        return sigma == 0 ? 0 : Math.min(MAX_CORRELATION, 1 - Math.pow(sigmaOfNeighbours / sigma, 2));
    }

    /** How surprising a wild slice is, as a log likelihood ratio: little where garbage collection makes many. */
    public double surprise() {
        return -Math.log((outliers + 0.01) / (samples + 200));
    }
}
