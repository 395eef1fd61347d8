package dev.laggard.judge.internal.explain;

import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.TrainingJob;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The settings of CoMMA that a job's records show to be off, of those that comparing its ranks needs. */
public final class SettingsAdvice {
    public static final String KERNEL_TIMING = "NCCL_PROFILER_TRACK_KERNEL_CH=true";
    public static final String ALL_RECEIVES = "NCCL_PROFILER_P2P_RECV_SAMPLE_RATE=1.0";
    private static final String PROXY_OPERATIONS = "NCCL_PROFILER_TRACK_PROXYOP=true";
    private static final String NVLS = "NCCL_PROFILER_SKIP_NVLS=false";
    private static final String SMALL_COLLECTIVES = "NCCL_PROFILER_SKIP_SMALL_COLLECTIVE=false";
    private static final String SMALL_STEPS = "NCCL_PROFILER_SKIP_SMALL_COLLECTIVE_STEPS=false";

    private SettingsAdvice() {}

    public static List<String> missing(TrainingJob job) {
        List<String> settings = new ArrayList<>(forArrivals(job));
        if (any(job, Coverage::isUntimed)) {
            settings.add(KERNEL_TIMING);
        }
        if (any(job, Coverage::missesReceives)) {
            settings.add(ALL_RECEIVES);
        }
        if (job.hasOperations() && !any(job, Coverage::hasLargeCalls)) {
            settings.addAll(List.of(SMALL_COLLECTIVES, SMALL_STEPS));
        }
        return settings;
    }

    /** Those that would show when each GPU reaches a collective. */
    public static List<String> forArrivals(TrainingJob job) {
        List<String> settings = new ArrayList<>();
        if (!any(job, Coverage::lacksArrivals)) {
            return settings;
        }
        if (!any(job, Coverage::hasProxyOperations)) {
            settings.add(PROXY_OPERATIONS);
        }
        if (any(job, Coverage::skipsNvls)) {
            settings.add(NVLS);
        }
        // With proxy operations on and no NVLS, only small calls go without them.
        return settings.isEmpty() ? List.of(SMALL_STEPS) : settings;
    }

    private static boolean any(TrainingJob job, Predicate<CommunicatorRank> test) {
        return job.processes().stream().anyMatch(process -> Coverage.any(process, test));
    }
}
