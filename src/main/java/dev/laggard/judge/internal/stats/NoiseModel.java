package dev.laggard.judge.internal.stats;

import java.util.List;

/**
 * How much the excess of a group's healthy ranks varies, learned from the job itself. It sets the scale of their
 * {@link Cusum} tests.
 *
 * <p>The change of each rank from window to window shows the noise without being swollen by a steady straggler. Windows
 * that share a step are not independent, so each is worth less. That shows as ranks differing more from their last
 * window but one than from their last or, if a step spans many windows, more from each other than from their own past.
 * Unless a comment says otherwise, the numbers here were tuned on the scorecard.
 */
public final class NoiseModel {
    /** Real steps vary by about 1%, however even a job has been so far. */
    private static final double MIN_SIGMA = 0.012;

    private static final int MEMORY = 40;
    private static final double MAX_CORRELATION = 0.8;
    /** The mean distance between two draws from a normal distribution, in standard deviations. */
    private static final double MEAN_CHANGE = 1.128;
    /** One pause, or the start of a fault, counts for no more than this many sigmas. */
    private static final int MAX_CHANGE = 4;
    /** With this many ranks, one window alone shows a sudden rise in the noise, and is believed in this part. */
    private static final int MIN_RANKS_FOR_LATEST = 8;

    private static final double TRUST_IN_LATEST = 0.7;
    /** {@link Quantiles#lowerSpread} needs this many. */
    private static final int MIN_RANKS_FOR_SPREAD = 4;
    /** The spread among few ranks is a rough figure, so it counts only beyond this factor. */
    private static final double SPREAD_MARGIN = 1.2;
    /** Widens sigma by this over the root of the number of observations: about two of its standard errors. */
    private static final double DOUBT = 1.5;

    private static final int OUTLIER_MEMORY = 200;
    /** Until outliers have been counted, one is expected in 20,000 samples. */
    private static final double PRIOR_OUTLIERS = 0.01;

    private static final double PRIOR_SAMPLES = 200;
    /** The threshold is at least this many times the highest sum that chance has lately reached, up to a limit. */
    private static final double OVER_CHANCE = 2;

    private static final double MAX_THRESHOLD_FACTOR = 4;
    private static final int CHANCE_MEMORY = 10_000;

    private final Change overOne = new Change();
    private final Change overTwo = new Change();
    private double amongRanks;
    private long spreadsSeen;
    private double chancePeak;
    private double outliers;
    private double samples;

    /**
     * One rank's test, and what the window shows of that rank.
     *
     * @param isUsual false for a rank that is known to stand out, and so says nothing of the spread among healthy ones
     */
    public record Observation(Cusum test, Cusum.Reading reading, boolean isUsual) {
        public Observation(Cusum test, Cusum.Reading reading) {
            this(test, reading, true);
        }
    }

    /** The standard deviation that changes over some number of windows imply. */
    private static final class Change {
        double sigma;
        double latest;
        long windows;
        int ranks;

        void add(List<Observation> observations, int distance) {
            double[] changes = observations.stream()
                    .mapToDouble(
                            one -> Math.abs(one.reading().excess() - one.test().earlier(distance)))
                    .filter(change -> !Double.isNaN(change))
                    .toArray();
            if (changes.length == 0) {
                return;
            }
            double typical = Quantiles.sampled(changes).median() / (Quantiles.QUARTILE * Math.sqrt(2));
            ranks = changes.length;
            latest = ranks >= MIN_RANKS_FOR_LATEST ? typical : 0;
            double most = MAX_CHANGE * Math.max(MIN_SIGMA, windows == 0 ? typical : Math.max(sigma, latest));
            double sum = 0;
            for (double change : changes) {
                sum += Math.min(change, most);
            }
            sigma += (sum / ranks / MEAN_CHANGE - sigma) / Math.min(++windows, MEMORY);
        }
    }

    /**
     * Learns from one window, and adds it to each rank's test.
     *
     * @param least the scale if there were no noise; its sigma is ignored
     */
    public void weigh(List<Observation> observations, Cusum.Scale least, long windowStart, long windowEnd) {
        List<Observation> usual =
                observations.stream().filter(Observation::isUsual).toList();
        if (usual.size() >= MIN_RANKS_FOR_SPREAD) {
            addSpread(Quantiles.sampled(usual, one -> one.reading().excess()).lowerSpread());
        }
        overOne.add(observations, 1);
        overTwo.add(observations, 2);
        // Among few ranks the noise shows only over time, so their first windows count for little.
        double maxEvidence =
                Math.min(Math.min(least.maxEvidence(), surprise()), (observations.size() - 1.0) * (windows() + 1));
        var scale = new Cusum.Scale(least.minExcess(), sigma(), Math.max(1, maxEvidence), threshold(least.threshold()));

        double kept = 1 - 1.0 / OUTLIER_MEMORY;
        outliers *= kept;
        samples = kept * samples + observations.size();
        chancePeak *= 1 - 1.0 / CHANCE_MEMORY;
        for (Observation one : observations) {
            outliers += one.test().add(one.reading(), scale, windowStart, windowEnd) ? 1 : 0;
            chancePeak = Math.max(chancePeak, one.test().takeChancePeak());
        }
    }

    private void addSpread(double spread) {
        double most = spreadsSeen == 0 ? spread : MAX_CHANGE * Math.max(MIN_SIGMA, Math.max(amongRanks, overTime()));
        amongRanks += (Math.min(spread, most) - amongRanks) / Math.min(++spreadsSeen, MEMORY);
    }

    /** Pauses that cluster fit no bell curve, so evidence must also be well above what chance has lately reached. */
    private double threshold(double least) {
        return Math.max(least, Math.min(MAX_THRESHOLD_FACTOR * least, OVER_CHANCE * chancePeak));
    }

    /** How surprising a wild window is, as a log likelihood ratio: little where garbage collection makes many. */
    private double surprise() {
        return -Math.log((outliers + PRIOR_OUTLIERS) / (samples + PRIOR_SAMPLES));
    }

    /** The standard deviation of a rank's excess over time. */
    public double overTime() {
        return Math.max(overOne.sigma, overTwo.sigma);
    }

    public long windows() {
        return overOne.windows;
    }

    /**
     * The effective sigma of one window. Neighbouring windows are correlated, so the variance is inflated by 1 + 2 rho,
     * and again while there are few observations.
     */
    public double sigma() {
        double sigma = Math.max(overTime(), TRUST_IN_LATEST * overOne.latest);
        double inflated = sigma * Math.sqrt(1 + 2 * correlation(overOne.sigma, overTime()));
        double spread = amongRanks / SPREAD_MARGIN;
        if (spread > sigma) {
            double correlation = correlation(overOne.sigma, spread);
            inflated = Math.max(inflated, spread * Math.sqrt((1 + correlation) / (1 - correlation)));
        }
        // Ranks are measured against each other, so two of them are one observation.
        long observations = (overOne.ranks - 1) * Math.min(overOne.windows, MEMORY);
        return Math.max(MIN_SIGMA, inflated * (1 + DOUBT / Math.sqrt((double) Math.max(1, observations))));
    }

    private static double correlation(double sigmaOfNeighbours, double sigma) {
        return sigma == 0 ? 0 : Math.min(MAX_CORRELATION, 1 - Math.pow(sigmaOfNeighbours / sigma, 2));
    }
}
