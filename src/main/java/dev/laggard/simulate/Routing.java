package dev.laggard.simulate;

import java.util.Arrays;

/**
 * Where the tokens or indices of a layer go, within an inner group. Some ranks are always a little more popular in a
 * layer than others. A mixture of experts splits them anew in every step, while a recommender's splits hardly change.
 */
final class Routing {
    /** A split that would be negative is this part of an even one, which is too small to be recorded. */
    private static final double MIN_WEIGHT = 1e-4;
    /** A single split's deviation, and a rank's lasting popularity's, as multiples of the job's uneven splits. */
    private static final double SPLIT_SPREAD = 3;

    private static final double POPULARITY_SPREAD = 0.5;
    private static final double RECOMMENDER_STEP_SPREAD = 0.03;

    private final Job job;
    private final Effects effects;
    private final long seed;
    private final int size;
    /** By layer and place in the group. */
    private final double[][] popularity;
    /** By layer and rank. */
    private final double[][] load;
    /** By layer, sending rank and the receiver's place. */
    private final float[][][] shares;

    private final double[] pull;

    Routing(Attempt attempt, Effects effects) {
        job = attempt.job();
        this.effects = effects;
        Noise noise = new Noise(attempt.seed(), "routing", 0);
        seed = noise.bits();
        size = job.inner();
        int layers = job.style().routes() ? job.model().layers() : 0;
        popularity = new double[layers][size];
        double spread = POPULARITY_SPREAD * job.model().unevenSplits();
        for (double[] layer : popularity) {
            Arrays.setAll(layer, place -> StrictMath.exp(spread * noise.bell()));
        }
        load = new double[layers][job.ranks()];
        shares = new float[layers][job.ranks()][size];
        pull = new double[size];
    }

    void route(long step, double time) {
        for (int layer = 0; layer < load.length; layer++) {
            for (int place = 0; place < size; place++) {
                pull[place] = popularity[layer][place] * effects.popularity(place, time);
            }
            Arrays.fill(load[layer], 0);
            for (int rank = 0; rank < job.ranks(); rank++) {
                split(step, layer, rank);
            }
        }
    }

    private void split(long step, int layer, int rank) {
        long sender = (long) layer * job.ranks() + rank;
        Noise fresh = Noise.keyed(seed, step, sender);
        Noise lasting = Noise.keyed(seed, -1, sender);
        double spread = SPLIT_SPREAD * job.model().unevenSplits();
        float[] row = shares[layer][rank];
        double sum = 0;
        for (int place = 0; place < size; place++) {
            double weight = job.style() == Job.Style.MOE
                    ? 1 + spread * fresh.bell()
                    : (1 + spread * lasting.bell()) * fresh.factor(RECOMMENDER_STEP_SPREAD);
            row[place] = (float) (Timeline.later(MIN_WEIGHT, weight) * pull[place]);
            sum += row[place];
        }
        int first = rank - rank % size;
        float scale = (float) (1 / sum);
        for (int place = 0; place < size; place++) {
            row[place] *= scale;
            load[layer][first + place] += row[place];
        }
    }

    /** The part of what {@code from} dispatches that goes to a place in its group. */
    double share(int layer, int from, int place) {
        return shares[layer][from][place];
    }

    /** What the rank receives, over an even share. */
    double load(int layer, int rank) {
        return load[layer][rank];
    }
}
