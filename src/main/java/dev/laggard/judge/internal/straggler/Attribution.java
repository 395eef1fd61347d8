package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Evidence;
import dev.laggard.verdict.Suspect;
import java.util.List;

/**
 * The case against one slow process.
 *
 * @param lostShare the share of the job's time that its measured excess amounts to
 */
record Attribution(
        TrainingProcess process,
        long since,
        double lostShare,
        Suspect.Slowness slowness,
        Action action,
        Confidence confidence,
        String statement,
        List<Evidence.SlowLink> links) {}
