package dev.laggard.judge.internal.stats;

/**
 * The case against one rank, by one measure: a cumulative sum (CUSUM) of how much likelier each slice is if the rank is
 * slow than if it is like its peers. No single slice adds much, so a pause convicts nobody, and the same sum must fall
 * back to zero before a suspect is cleared.
 */
public final class Cusum {
    private static final int RECENT = 8;

    public float score;
    public boolean convicted;
    /** Whether the score is beyond what chance reaches in this communicator. */
    public boolean suffices;
    /** The highest score of the present run of evidence; negative once it has convicted. */
    private float peak;

    /** When the present run of evidence began. */
    public long since;

    public long measuredAt;
    /** The last slice's excess, as the log of a ratio. */
    public float last = Float.NaN;

    public float lastButOne = Float.NaN;

    /** Its change from slice to slice, smoothed. */
    private float roughness;

    private float lately;

    // Smoothed; while there is a run of evidence, over that run alone. Times are shares of the slice.
    public float mean;
    public float lostShare;
    public float own;
    public float peers;
    private int run;

    /** One slice's measurements, as shares of its length. */
    public record Reading(double excess, double lostShare, double own, double peers) {}

    /**
     * @param minExcess as the log of a ratio
     * @param most the most that one slice may add or take
     */
    public record Scale(double minExcess, double sigma, double most, double threshold) {}

    private boolean isMeasured() {
        return measuredAt != 0;
    }

    /** Says whether this slice alone stands far out, when none before it did. */
    public boolean add(Reading reading, Scale scale, long sliceStart, long now) {
        double sigma = Math.max(scale.sigma(), roughness / 2);
        double shift = Math.max(2 * scale.minExcess(), sigma);
        double evidence = shift * (reading.excess() - shift / 2) / (sigma * sigma);
        boolean starts = score == 0 && evidence > 0;
        if (starts) {
            since = sliceStart;
            run = 0;
        }
        score = (float) Math.max(
                0,
                Math.min(
                        scale.threshold() + scale.most() / 2,
                        score + Math.max(-scale.most(), Math.min(scale.most(), evidence))));
        peak = convicted || peak < 0 ? -1 : Math.max(peak, score);
        suffices = score >= scale.threshold();
        convicted &= score > 0;
        if (isMeasured()) {
            double change = Math.min(Math.abs(reading.excess() - last), 4 * Math.max(scale.sigma(), roughness));
            roughness += (float) (change - roughness) / 4;
        }
        // The slice in which a fault begins holds only part of it, and a suspect that recovers keeps its figures.
        if (!convicted || evidence > 0) {
            smooth(reading, 1f / Math.min(Math.max(1, run++), RECENT));
        }
        lastButOne = last;
        last = (float) reading.excess();
        lately += (last - lately) / (isMeasured() ? 2 : 1);
        measuredAt = now;
        return starts && evidence >= scale.most() / 2;
    }

    /** How high a run of evidence got that has just come to nothing, or 0. */
    public double takeChancePeak() {
        if (score > 0) {
            return 0;
        }
        double reached = Math.max(0, peak);
        peak = 0;
        return reached;
    }

    private void smooth(Reading reading, float weight) {
        mean += weight * (float) (reading.excess() - mean);
        lostShare += weight * (float) (reading.lostShare() - lostShare);
        own += weight * (float) (reading.own() - own);
        peers += weight * (float) (reading.peers() - peers);
    }

    /** The last few slices' excess as a fraction, whatever the run of evidence. */
    public double recent() {
        return Math.expm1(lately);
    }

    /** How far above its peers, as a fraction. */
    public double fraction() {
        return Math.expm1(mean);
    }
}
