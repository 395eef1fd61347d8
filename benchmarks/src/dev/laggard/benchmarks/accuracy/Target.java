package dev.laggard.benchmarks.accuracy;

import java.util.ArrayList;
import java.util.List;

/** A figure that the detector must reach with the shipped settings. One that could not be measured is missed. */
record Target(String name, String pattern, double measured, double limit, boolean atLeast) {

    boolean isMet() {
        return atLeast ? measured >= limit : measured <= limit;
    }

    String wanted() {
        return (atLeast ? "at least " : "at most ") + Markdown.format(pattern, limit);
    }

    static List<Target> of(List<Section> sections, List<Result> results) {
        List<Target> targets = new ArrayList<>();
        for (Section section : sections) {
            Sample jobs = new Sample(results).of(section, Profile.FULL);
            targets.addAll(
                    switch (section) {
                        case SLOWDOWNS -> slowdowns(jobs.where(Result::isCostlySlowdown));
                        case JOB_WIDE ->
                            List.of(none(
                                    "Nodes named for a slow uplink, slow storage, a hot expert or everyone slowing",
                                    jobs.sum(job -> job.ours().innocents())));
                        case HANGS -> hangs(jobs);
                        case FAST_STALLS ->
                            List.of(seconds(
                                    "90th percentile time to name a stall, 10 s timeout",
                                    jobs.where(Result::placeable).ours().delay(0.9),
                                    15));
                        case SENSITIVITY -> List.<Target>of();
                        case STARTS ->
                            List.of(none(
                                    "Innocent nodes in the first minutes of jobs at real rates",
                                    jobs.sum(job -> job.ours().innocents())));
                        case HEALTHY -> healthy(jobs);
                    });
        }
        return targets;
    }

    private static List<Target> slowdowns(Sample costly) {
        Figures figures = costly.ours();
        Sample steady = costly.where(job -> !job.trial().trouble().isIntermittent());
        return List.of(
                ratio("Precision, slowdowns that cost 5% or more", figures.precision(), 0.995),
                ratio("Recall, the same", figures.recall(), 0.97),
                percent("Culprit first, the same", 100 * figures.culpritFirst(), 97),
                percent("Reported lost time within 20%, the same", costly.percent(Result::isCostedWell), 90),
                median("a steady straggler", steady, 20));
    }

    private static List<Target> hangs(Sample jobs) {
        Figures placeable = jobs.where(Result::isPlaceableHang).ours();
        Sample failures = jobs.where(job -> job.trial().trouble().isFailure());
        return List.of(
                ratio("Precision, hangs that can be placed", placeable.precision(), 0.99),
                ratio("Recall, the same", placeable.recall(), 0.97),
                percent("Culprit first, the same", 100 * placeable.culpritFirst(), 97),
                percent(
                        "Crashes and exceptions with the first rank named, and no other",
                        failures.percent(Result::namedRankAlone),
                        99),
                percent(
                        "Wedged GPUs with the node named, and no other, data-parallel and sharded",
                        jobs.where(Result::isGatedWedge).percent(Result::namedNodeAlone),
                        95),
                none(
                        "Nodes named for fabric hangs",
                        jobs.with(Trouble.FABRIC_HANG).sum(job -> job.ours().innocents())),
                none(
                        "Hang incidents for cancellations that the scheduler reports",
                        jobs.with(Trouble.REPORTED_CANCEL)
                                .sum(job -> job.conduct().hangs())),
                none(
                        "Drains advised for cancelled jobs",
                        jobs.with(Trouble.CANCEL).sum(job -> job.conduct().advisedDrain() ? 1 : 0)),
                median("a crashed process", jobs.with(Trouble.CRASH), 15),
                median("a stall", jobs.with(Trouble.STALL), 75),
                percent(
                        "Hangs whose reported lost time is within 15%",
                        jobs.where(Result::isHeldToCost).percent(Result::isCostedWell), 90));
    }

    private static List<Target> healthy(Sample jobs) {
        return List.of(
                none(
                        "False stragglers in healthy jobs",
                        jobs.sum(job -> job.conduct().stragglers())),
                none(
                        "False hangs in healthy jobs",
                        jobs.sum(job -> job.conduct().hangs())),
                none(
                        "False JobSlowdown findings in healthy jobs",
                        jobs.sum(job -> job.conduct().falseSlowdowns())));
    }

    private static Target ratio(String name, double measured, double min) {
        return new Target(name, "%.3f", measured, min, true);
    }

    private static Target percent(String name, double measured, double min) {
        return new Target(name, "%.1f%%", measured, min, true);
    }

    private static Target none(String name, double measured) {
        return new Target(name, "%.0f", measured, 0, false);
    }

    private static Target seconds(String name, double measured, double max) {
        return new Target(name, "%.1f s", measured, max, false);
    }

    private static Target median(String fault, Sample jobs, double max) {
        Figures usual = jobs.where(job -> job.trial().stepSeconds() == 2).ours();
        return seconds("Median time to name " + fault + ", 2 s steps", usual.delay(0.5), max);
    }
}
