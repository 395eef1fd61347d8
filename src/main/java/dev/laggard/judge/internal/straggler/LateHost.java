package dev.laggard.judge.internal.straggler;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.Coverage;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.Timesheet;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.judge.internal.stats.Occasions;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A process whose CPU has enqueued its collectives later than any other node's since the job slowed. Gaps cannot show
 * this where the others wait in calls that have no record, or where the CPUs set the pace and one always trails.
 *
 * @param isAlone whether the other ranks of its node are on time
 */
record LateHost(LossAccount.Entry entry, boolean isAlone) {
    /** A slow host is late by all that a step loses. A hot expert, whose data may not show, is late by under half. */
    private static final double MIN_OF_THE_LOSS = 0.7;
    /** Much more than that is a CPU that has drifted behind. */
    private static final double MAX_OF_THE_LOSS = 3;
    /** A rank that became late by more than this part as much is not just waiting. */
    private static final double MAX_WAITING = 0.4;
    /** A few shorter delays can be garbage collections that fell on one rank. */
    private static final long MIN_LONG_LUMP = 3 * SECOND / 4;
    /** Its lateness before the loss may have wandered by up to this part of what was added. */
    private static final double MAX_NOISE = 0.6;

    static @Nullable LateHost find(TrainingJob job, LossAccount account) {
        LossAccount.Entry latest = account.entries().stream()
                .max(Comparator.comparingDouble(LossAccount.Entry::addedLateness))
                .orElse(null);
        // A pipeline's stages are late whenever another is slow.
        if (latest == null
                || latest.process().stage() != TrainingProcess.NO_STAGE
                || account.entries().size() < job.size()) {
            return null;
        }
        Node node = latest.process().node();
        List<LossAccount.Entry> rivals = account.entries().stream()
                .filter(entry -> entry.process().node() != node)
                .toList();
        boolean stands = !rivals.isEmpty()
                && areOnTime(rivals, latest)
                && !account.isDueToData(process -> true)
                && !(account.loss().isLikeStorage()
                        && (HostBound.mayDrift(job) || Coverage.any(latest.process(), Coverage::lacksArrivals)))
                && latest.hasFairPast()
                && isLasting(latest, account.loss())
                && explainsTheLoss(job, account, latest, lead(latest, rivals));
        List<LossAccount.Entry> neighbours = account.entries().stream()
                .filter(entry -> entry.process().node() == node && entry.process() != latest.process())
                .toList();
        return stands ? new LateHost(latest, areOnTime(neighbours, latest)) : null;
    }

    private static boolean areOnTime(List<LossAccount.Entry> others, LossAccount.Entry latest) {
        return others.stream().allMatch(other -> other.addedLateness() <= MAX_WAITING * latest.addedLateness());
    }

    /** How much later it is than the latest of them, as far as that is new. */
    private static double lead(LossAccount.Entry latest, List<LossAccount.Entry> rivals) {
        double next =
                rivals.stream().mapToDouble(LossAccount.Entry::lateness).max().orElseThrow();
        return Math.min(latest.addedLateness(), latest.lateness() - next);
    }

    private static boolean isLasting(LossAccount.Entry entry, Loss loss) {
        double usual = Timesheet.Row.sum(entry.healthy()).meanLateness();
        double variance = entry.healthy().stream()
                .mapToDouble(row -> Math.pow(row.meanLateness() - usual, 2))
                .average()
                .orElseThrow();
        double[] added = entry.slowed().stream()
                .mapToDouble(row -> row.late() - usual * row.span())
                .toArray();
        double occasions = Math.min(Occasions.count(added), loss.occasions());
        return occasions >= (loss.meanLump() >= MIN_LONG_LUMP ? 1 : 2) * Loss.CLEAR_OCCASIONS
                && Math.sqrt(variance) <= MAX_NOISE * entry.addedLateness();
    }

    private static boolean explainsTheLoss(
            TrainingJob job, LossAccount account, LossAccount.Entry latest, double lead) {
        Loss loss = account.loss();
        if (!job.stragglers().wasHostBoundBy(loss.since())) {
            double perStep = loss.share() * loss.stepMicros(job);
            return lead >= MIN_OF_THE_LOSS * perStep && latest.addedLateness() <= MAX_OF_THE_LOSS * perStep;
        }
        // CPUs that set the pace never make a delay up, so the first lump stays as its lateness.
        return loss.comesInLumps()
                && lead >= MIN_OF_THE_LOSS * Math.min(loss.stepMicros(job), loss.meanLump())
                && latest.part() >= 1
                && account.greatestRival(
                                other -> other.node() != latest.process().node())
                        <= MAX_WAITING;
    }
}
