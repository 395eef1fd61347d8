package dev.laggard.job.live;

import java.nio.file.Path;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.checkpoint.FailedCheckpointStats;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names the first checkpoint that fails. Flink tolerates several in silence, and its message seldom names the disk. */
final class CheckpointWatch {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointWatch.class);

    private final Path folder;
    private long failed;
    private long completed;
    private boolean failing;
    private boolean wasRunning;

    CheckpointWatch(Path folder) {
        this.folder = folder;
    }

    /** @param running whether all tasks are; while they start or restart, checkpoints fail as a matter of course */
    void look(@Nullable CheckpointStatsSnapshot stats, boolean running) {
        if (stats == null) {
            return;
        }
        long nowFailed = stats.getCounts().getNumberOfFailedCheckpoints();
        long nowCompleted = stats.getCounts().getNumberOfCompletedCheckpoints();
        if (nowFailed > failed && !failing && running && wasRunning) {
            failing = true;
            FailedCheckpointStats last = stats.getHistory().getLatestFailedCheckpoint();
            LOG.warn(
                    "A checkpoint failed: {}. The disk of state-dir {} has {} MiB free",
                    last == null ? "it could not be started" : last.getFailureMessage(),
                    folder,
                    folder.toFile().getUsableSpace() >> 20);
        } else if (nowFailed == failed && nowCompleted > completed && failing) {
            failing = false;
            LOG.warn("Checkpoints succeed again");
        }
        failed = nowFailed;
        completed = nowCompleted;
        wasRunning = running;
    }
}
