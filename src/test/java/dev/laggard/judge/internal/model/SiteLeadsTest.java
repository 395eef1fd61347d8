package dev.laggard.judge.internal.model;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.track.internal.CallSite;
import org.junit.jupiter.api.Test;

class SiteLeadsTest {
    private static final long STEP = 2 * SECOND;

    /** A site's gaps in one step, with the rank's length and its slowest rival's in microseconds. */
    private record Gaps(int pair, int count, long own, double rivals) {}

    private final SiteLeads leads = new SiteLeads();

    private void steps(int count, Gaps... sites) {
        for (int step = 0; step < count; step++) {
            leads.beginWindow(STEP);
            for (Gaps site : sites) {
                int key = CallSite.keyOf(site.pair(), false, 1);
                leads.add(new CallSite(key, site.count(), site.count() * site.own(), 0, 0, 0, 0, 0), site.rivals());
            }
        }
    }

    private static Gaps optimizer(long own) {
        return new Gaps(1, 1, own, 50_000);
    }

    @Test
    void aSlowOptimizerCountsFromItsThirdStep() {
        steps(2, optimizer(60_000));
        assertThat(leads.leadsOnceAStep(STEP)).isFalse();

        steps(1, optimizer(60_000));
        assertThat(leads.leadsOnceAStep(STEP)).isTrue();
    }

    @Test
    void runningBehindInARingIsNoLead() {
        steps(12, new Gaps(2, 300, 5_000, 2_800), optimizer(50_200));

        assertThat(leads.leadsOnceAStep(STEP)).isFalse();
        assertThat(leads.leadsInLongGaps(STEP)).isFalse();
    }

    @Test
    void aStageThatIsSlowerInEachMicrobatchLeadsInLongGaps() {
        steps(12, new Gaps(2, 8, 130_000, 100_000));

        assertThat(leads.leadsOnceAStep(STEP)).isFalse();
        assertThat(leads.leadsInLongGaps(STEP)).isTrue();
    }

    @Test
    void aSlowGpuLengthensShortAndLongGapsByOneFactorThoughItsOptimizerIsLevel() {
        steps(12, new Gaps(2, 180, 1_950, 1_500), new Gaps(3, 180, 7_800, 6_000), optimizer(50_000));

        assertThat(leads.growsWithTheWork()).isTrue();
    }

    @Test
    void runningBehindAddsTheSameTimeToShortAndLongGaps() {
        steps(12, new Gaps(2, 180, 3_000, 1_500), new Gaps(3, 180, 7_500, 6_000), new Gaps(4, 60, 3_100, 1_600));

        assertThat(leads.growsWithTheWork()).isFalse();
    }

    @Test
    void theLongGapsOfAWarmUpAreNoLead() {
        steps(4, optimizer(1_500_000));
        steps(4, optimizer(50_000));

        assertThat(leads.leadsOnceAStep(STEP)).isFalse();
    }

    @Test
    void aLeadThatVariesCountsOnlyIfItTakesMuchOfTheStep() {
        for (int round = 0; round < 6; round++) {
            steps(1, optimizer(54_000));
            steps(1, optimizer(70_000));
        }
        assertThat(leads.leadsOnceAStep(STEP)).isFalse();

        for (int round = 0; round < 6; round++) {
            steps(1, optimizer(150_000));
            steps(1, optimizer(600_000));
        }
        assertThat(leads.leadsOnceAStep(STEP)).isTrue();
    }

    @Test
    void aSiteThatNoLongerComesIsForgotten() {
        steps(12, optimizer(60_000));
        steps(11);

        assertThat(leads.leadsOnceAStep(STEP)).isFalse();
    }

    @Test
    void moreDataLengthensEachSiteByAnotherFactor() {
        steps(12, optimizer(60_000), new Gaps(2, 4, 150_000, 100_000), new Gaps(3, 4, 200_000, 100_000));
        assertThat(leads.hasOneFactor()).isFalse();

        steps(12, optimizer(60_000), new Gaps(2, 4, 121_000, 100_000), new Gaps(3, 4, 119_000, 100_000));
        assertThat(leads.hasOneFactor()).isTrue();
    }
}
