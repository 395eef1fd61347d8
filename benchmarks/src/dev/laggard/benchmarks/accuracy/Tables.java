package dev.laggard.benchmarks.accuracy;

import static dev.laggard.benchmarks.accuracy.Markdown.format;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** The scorecard's tables. Unless one says otherwise, it is of the shipped settings. */
final class Tables {
    /** The smallest job of each row by size, and one beyond the last. */
    private static final int[] SIZES = {2, 64, 512, 4_096, 16_384};

    private final Sample all;
    private final Sample slowdowns;
    private final Sample costly;
    private final Sample hangs;
    private final Markdown out;

    Tables(List<Result> results, Markdown out) {
        all = new Sample(results);
        slowdowns = all.of(Section.SLOWDOWNS, Profile.FULL);
        costly = slowdowns.where(Result::isCostlySlowdown);
        hangs = all.of(Section.HANGS, Profile.FULL);
        this.out = out;
    }

    void print() {
        slowdowns();
        cost();
        jobWide();
        hangs();
        comparisons();
        sensitivity();
        starts();
        healthy();
    }

    private void accuracyHead(String title, String first) {
        out.head(
                title,
                first,
                "Jobs",
                "Precision",
                "Recall",
                "Culprit first",
                "Median",
                "90th",
                "Innocent nodes",
                "Innocent ranks");
    }

    private void accuracy(String label, Sample jobs) {
        accuracy(label, jobs.ours(), jobs.sum(job -> job.conduct().innocentRanks()));
    }

    private void accuracy(String label, Figures figures, double innocentRanks) {
        if (!figures.scores().isEmpty()) {
            out.row(
                    label,
                    String.valueOf(figures.scores().size()),
                    Double.isNaN(figures.recall()) ? "-" : format("%.3f", figures.precision()),
                    format("%.3f", figures.recall()),
                    format("%.1f%%", 100 * figures.culpritFirst()),
                    format("%.0f s", figures.delay(0.5)),
                    format("%.0f s", figures.delay(0.9)),
                    format("%.0f", figures.innocents()),
                    format("%.0f", innocentRanks));
        }
    }

    private void slowdowns() {
        accuracyHead("Slowdowns by true cost", "Cost");
        accuracy("5% or more", costly);
        accuracy(
                "0.5% to 5%",
                slowdowns.where(job -> job.share() >= Result.NEGLIGIBLE_SHARE && !job.isCostlySlowdown()));
        accuracy(
                "under 0.5%, where nobody should be named",
                slowdowns.where(job -> job.share() < Result.NEGLIGIBLE_SHARE));
        accuracyHead("Slowdowns of 5% or more, by fault", "Fault");
        Trouble.of(Section.SLOWDOWNS).forEach(trouble -> accuracy(trouble.label, costly.with(trouble)));
        accuracyHead("Slowdowns of 5% or more, by job", "Job");
        Shape.ALL.forEach(
                shape -> accuracy(shape.label, costly.where(job -> job.trial().shape() == shape)));
        for (int i = 0; i + 1 < SIZES.length; i++) {
            int min = SIZES[i];
            int limit = SIZES[i + 1];
            accuracy(
                    String.format(Locale.ROOT, "%,d to %,d ranks", min, limit - 1),
                    costly.where(job -> job.trial().simulation().ranks() >= min
                            && job.trial().simulation().ranks() < limit));
        }
        out.head("Intermittent faults of 5% or more", "Fault", "Jobs", "Found", "Found as one incident that stands");
        for (Trouble trouble : Trouble.of(Section.SLOWDOWNS)) {
            Sample jobs = costly.with(trouble).where(job -> trouble.isIntermittent());
            shares(
                    trouble.label,
                    jobs,
                    job -> job.ours().found() > 0,
                    job -> job.ours().found() > 0 && job.conduct().stands());
        }
    }

    private void shares(String label, Sample jobs, Predicate<Result> first, Predicate<Result> second) {
        if (jobs.size() > 0) {
            out.row(
                    label,
                    String.valueOf(jobs.size()),
                    format("%.0f%%", jobs.percent(first)),
                    format("%.0f%%", jobs.percent(second)));
        }
    }

    private void cost() {
        out.head(
                "Reported against true lost time",
                "Faults",
                "Jobs",
                "Median error",
                "Median size of error",
                "Near enough");
        cost("slowdowns of 5% or more, within 20%", costly);
        cost(
                "of those, ended",
                costly.where(job -> Double.isFinite(job.trial().firstFault().until())));
        cost(
                "of those, from the first step",
                costly.where(job -> job.trial().firstFault().at() == 0));
        cost("of those, intermittent", costly.where(job -> job.trial().trouble().isIntermittent()));
        cost("hangs, within 15%", hangs.where(Result::isHeldToCost));
    }

    private void cost(String label, Sample jobs) {
        double[] errors = jobs.results().stream()
                .flatMap(job -> job.cost().stream())
                .mapToDouble(Result.Cost::error)
                .toArray();
        if (jobs.size() > 0) {
            out.row(
                    label,
                    String.valueOf(jobs.size()),
                    format("%+.1f%%", 100 * Figures.quantile(errors, 0.5)),
                    format(
                            "%.1f%%",
                            100
                                    * Figures.quantile(
                                            Arrays.stream(errors).map(Math::abs).toArray(), 0.5)),
                    format("%.0f%%", jobs.percent(Result::isCostedWell)));
        }
    }

    private void jobWide() {
        out.head("Slowdowns of no machine", "Cause", "Jobs", "No node named", "A finding about the job");
        for (Profile profile : Profile.values()) {
            for (Trouble trouble : Trouble.of(Section.JOB_WIDE)) {
                Sample jobs = all.of(Section.JOB_WIDE, profile).with(trouble);
                shares(
                        trouble.label + ", " + profile + " settings",
                        jobs,
                        Result::namedNodeAlone,
                        job -> job.conduct().jobFinding());
            }
        }
    }

    private void hangs() {
        accuracyHead("Hangs and endings", "Fault");
        accuracy("all that can be placed, but for wedged GPUs", hangs.where(Result::isPlaceableHang));
        Trouble.of(Section.HANGS).forEach(trouble -> accuracy(trouble.label, hangs.with(trouble)));
        accuracy(
                "stalls and mismatches that cannot be placed",
                hangs.where(job -> !job.placeable() && job.ours().culprits() > 0));
        accuracy(
                "stalls that can, with 1 s heartbeats and a 10 s timeout",
                all.of(Section.FAST_STALLS, Profile.FULL).where(Result::placeable));
        out.head("Failed processes and wedged GPUs", "Fault", "Jobs", "The node and no other", "The rank and no other");
        Sample failures = hangs.where(job -> job.trial().trouble().isFailure());
        Sample wedges = hangs.where(job -> job.trial().trouble().isWedge());
        alone(
                "crash or exception, peers left waiting",
                failures.where(job -> job.trial().holdsGpus()));
        alone(
                "crash or exception, all the rest killed",
                failures.where(job -> !job.trial().holdsGpus()));
        alone("wedge, data-parallel and sharded", wedges.where(Result::isGatedWedge));
        alone(
                "wedge, tensor, context and pipeline",
                wedges.where(job -> job.trial().shape().isMegatron()));
        alone("wedge, all-to-all", wedges.where(job -> job.trial().shape().usesAllToAll()));
    }

    private void alone(String label, Sample jobs) {
        shares(label, jobs, Result::namedNodeAlone, Result::namedRankAlone);
    }

    private void comparisons() {
        accuracyHead("Every fourth job, against CoMMA's defaults and plain methods", "Faults, settings, method");
        for (Profile profile : Profile.values()) {
            compare(
                    "slowdowns of 5% or more, " + profile,
                    all.of(Section.SLOWDOWNS, profile).where(Result::isCostlySlowdown));
        }
        for (Profile profile : Profile.values()) {
            Sample jobs = all.of(Section.HANGS, profile);
            compare("hangs that can be placed, " + profile, jobs.where(Result::isPlaceableHang));
            compare(
                    "wedged GPUs, " + profile,
                    jobs.where(job -> job.trial().trouble().isWedge()));
            compare(
                    "stalls with a 10 s timeout, " + profile,
                    all.of(Section.FAST_STALLS, profile).where(Result::placeable));
        }
    }

    private void compare(String label, Sample jobs) {
        Sample compared = jobs.where(job -> job.trial().isCompared());
        for (Contender contender : Contender.values()) {
            accuracy(label + ", " + contender.label, Figures.of(compared.results(), contender), Double.NaN);
        }
    }

    private void sensitivity() {
        List<String> columns = new ArrayList<>(List.of("Settings"));
        Slowdowns.SLIGHT_PERCENTS.forEach(percent -> columns.add(percent + "%"));
        columns.add("Innocent nodes");
        out.head("One slightly slow GPU, named within five minutes", columns.toArray(String[]::new));
        for (Profile profile : Profile.values()) {
            Sample jobs = all.of(Section.SENSITIVITY, profile);
            List<String> cells = new ArrayList<>(List.of(profile.toString()));
            for (int percent : Slowdowns.SLIGHT_PERCENTS) {
                Sample some =
                        jobs.where(job -> Slowdowns.slightPercent(job.trial().seed()) == percent);
                cells.add(some.where(job -> job.ours().found() > 0).size() + "/" + some.size());
            }
            cells.add(format("%.0f", jobs.ours().innocents()));
            if (jobs.size() > 0) {
                out.row(cells.toArray(String[]::new));
            }
        }
    }

    private void starts() {
        Sample starts = all.of(Section.STARTS, Profile.FULL);
        Sample slowed = starts.where(Result::isCostlySlowdown);
        Sample healthy = starts.where(job -> job.trial().trouble() == Trouble.NONE);
        out.head(
                "The first minutes, at real rates",
                "Start",
                "Jobs",
                "Innocent nodes",
                "Recall",
                "Median",
                "Cost within 20%");
        if (starts.size() > 0) {
            out.row(
                    "healthy",
                    String.valueOf(healthy.size()),
                    format("%.0f", healthy.ours().innocents()),
                    "-",
                    "-",
                    "-");
            out.row(
                    "slow by 5% or more from the first step",
                    String.valueOf(slowed.size()),
                    format("%.0f", slowed.ours().innocents()),
                    format("%.3f", slowed.ours().recall()),
                    format("%.0f s", slowed.ours().delay(0.5)),
                    format("%.0f%%", slowed.percent(Result::isCostedWell)));
        }
    }

    private void healthy() {
        out.head("Healthy jobs", "Jobs", "Job-days", "False stragglers", "False hangs", "False JobSlowdown");
        Sample full = all.of(Section.HEALTHY, Profile.FULL);
        healthy("full settings", full);
        healthy(
                "of those, 256 ranks or more",
                full.where(job -> job.trial().simulation().ranks() >= HealthyJobs.LARGE_RANKS));
        healthy(
                "of those, 30 calls a second or more",
                full.where(job -> job.trial().simulation().callsPerSecond() >= 30));
        healthy("default settings", all.of(Section.HEALTHY, Profile.DEFAULT));
        out.head("Healthy jobs, against plain methods", "Method", "Job-days", "False alarms", "Nodes blamed");
        Sample compared = full.where(job -> job.scores().size() > 1);
        for (Contender contender : Contender.values()) {
            Figures figures = Figures.of(compared.results(), contender);
            if (compared.size() > 0) {
                out.row(
                        contender.label,
                        format("%.1f", compared.days()),
                        format("%.0f", figures.episodes()),
                        format("%.0f", figures.innocents()));
            }
        }
    }

    private void healthy(String label, Sample jobs) {
        if (jobs.size() > 0) {
            out.row(
                    label,
                    format("%.1f", jobs.days()),
                    format("%.0f", jobs.sum(job -> job.conduct().stragglers())),
                    format("%.0f", jobs.sum(job -> job.conduct().hangs())),
                    format("%.0f", jobs.sum(job -> job.conduct().falseSlowdowns())));
        }
    }
}
