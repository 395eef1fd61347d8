package dev.laggard.job.live;

import dev.laggard.job.Embedded;
import dev.laggard.job.file.JobFile;
import dev.laggard.settings.UserException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.StreamSupport;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.SerializedThrowable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job file running on Flink inside this process. It resumes from the newest sound checkpoint in its state directory. */
public final class EmbeddedJob implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedJob.class);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int STOP_SECONDS = 20;

    private static final long FAILURE_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final StateDirectory state;
    private final @Nullable Path resumedFrom;
    private final MiniCluster cluster;
    private final JobID id;
    private final CompletableFuture<JobResult> result = new CompletableFuture<>();
    private volatile boolean closing;

    private EmbeddedJob(JobFile job, StateDirectory state, @Nullable Path resumedFrom) {
        this.state = state;
        this.resumedFrom = resumedFrom;
        Configuration options = options(job);
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(options);
        LiveJob.attach(env, job);
        JobGraph graph = env.getStreamGraph().getJobGraph();
        if (resumedFrom != null) {
            graph.setSavepointRestoreSettings(resume(resumedFrom, options));
        }
        id = graph.getJobID();
        cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(options)
                .setNumSlotsPerTaskManager(
                        options.getOptional(TaskManagerOptions.NUM_TASK_SLOTS).orElse(graph.getMaximumParallelism()))
                .build());
        submit(graph);
    }

    /** Returns once every task is running. */
    public static EmbeddedJob start(JobFile job) {
        StateDirectory state = new StateDirectory(job.stateDirectory());
        try {
            return state.resume(checkpoint -> new EmbeddedJob(job, state, checkpoint));
        } catch (RuntimeException e) {
            state.close();
            throw e;
        }
    }

    private Configuration options(JobFile job) {
        Configuration options = Embedded.configuration();
        // The second is for when the first is damaged.
        options.set(CheckpointingOptions.MAX_RETAINED_CHECKPOINTS, 2);
        job.flinkOptions().forEach(options::setString);
        if (options.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)) {
            throw new UserException("flink." + CheckpointingOptions.CHECKPOINTS_DIRECTORY.key()
                    + ": `laggard run` resumes only from its state-dir; set that, and give this option to the cluster");
        }
        return options.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, "file://" + state.checkpoints());
    }

    /** Claiming the checkpoint lets Flink delete it once there is a newer one. */
    private static SavepointRestoreSettings resume(Path checkpoint, Configuration options) {
        boolean mayDropState = options.get(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE);
        return SavepointRestoreSettings.forPath("file://" + checkpoint, mayDropState, RecoveryClaimMode.CLAIM);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the outcome goes to `result`
    private void submit(JobGraph graph) {
        try {
            cluster.start();
            cluster.submitJob(graph).join();
            cluster.requestJobResult(id).whenComplete((ended, failure) -> {
                if (ended != null) {
                    result.complete(ended);
                } else {
                    result.completeExceptionally(failure);
                }
            });
            awaitRunning();
        } catch (Exception e) {
            cluster.closeAsync().join();
            throw explain(e);
        }
    }

    /** A job that fails before it has ever run is not worth restarting. */
    private void awaitRunning() {
        while (!isRunning(graph())) {
            if (result.isDone()) {
                await();
                return;
            }
            Throwable failure = taskFailure(graph()).orElse(null);
            if (failure != null) {
                throw new CompletionException(failure);
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private RuntimeException explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            cause = SerializedThrowable.get(cause, EmbeddedJob.class.getClassLoader());
            if (cause instanceof UserException fixable) {
                return fixable;
            }
            if (String.valueOf(cause.getMessage()).contains("Cannot map checkpoint/savepoint state")) {
                return new UserException("the saved state has a source or sink that the job file no longer names;"
                        + " to drop that state, set flink."
                        + StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE.key()
                        + ": true");
            }
        }
        return new IllegalStateException("the job failed", failure);
    }

    public Optional<Path> resumedFrom() {
        return Optional.ofNullable(resumedFrom);
    }

    /** Waits until the job is closed, and throws if it fails for good. Failures that Flink retries are logged. */
    public void await() {
        awaitEnd(failure -> {});
    }

    /** @param onRestart is given the cause of each restart */
    public void awaitEnd(Consumer<Throwable> onRestart) {
        String reported = "";
        CheckpointWatch checkpoints = new CheckpointWatch(state.checkpoints());
        while (!result.isDone() && !closing) {
            Optional<AccessExecutionGraph> graph = graphUnlessClosing();
            graph.ifPresent(now -> checkpoints.look(now.getCheckpointStatsSnapshot(), isRunning(now)));
            Optional<Throwable> cause = graph.flatMap(EmbeddedJob::taskFailure)
                    .map(failure -> SerializedThrowable.get(failure, EmbeddedJob.class.getClassLoader()));
            String failure = cause.map(ExceptionUtils::getRootCauseMessage).orElse("");
            if (!failure.isEmpty() && !failure.equals(reported)) {
                cause.ifPresent(onRestart);
                LOG.warn("The job is restarting after: {}", failure);
            }
            reported = failure;
            LockSupport.parkNanos(FAILURE_POLL_NANOS);
        }
        if (!closing) {
            result.join().getSerializedThrowable().ifPresent(failure -> {
                throw explain(failure);
            });
        }
    }

    private synchronized Optional<AccessExecutionGraph> graphUnlessClosing() {
        return closing ? Optional.empty() : Optional.of(graph());
    }

    private AccessExecutionGraph graph() {
        return cluster.getExecutionGraph(id).join();
    }

    private static boolean isRunning(AccessExecutionGraph graph) {
        return graph.getState() == JobStatus.RUNNING
                && StreamSupport.stream(graph.getAllExecutionVertices().spliterator(), false)
                        .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING);
    }

    private static Optional<Throwable> taskFailure(AccessExecutionGraph graph) {
        return StreamSupport.stream(graph.getAllExecutionVertices().spliterator(), false)
                .filter(task -> task.getExecutionState() == ExecutionState.FAILED)
                .flatMap(task -> task.getFailureInfo().stream())
                .<Throwable>map(failure -> failure.getException())
                .findFirst()
                .or(() -> Optional.ofNullable(graph.getFailureInfo()).map(failure -> failure.getException()));
    }

    MiniCluster cluster() {
        return cluster;
    }

    JobID id() {
        return id;
    }

    /** Stops with a savepoint. Only that commits exactly-once sinks before the broker's timeout can drop their entries. */
    @Override
    public synchronized void close() {
        if (closing) {
            return;
        }
        closing = true;
        try (state) {
            if (!result.isDone()) {
                stopWithSavepoint();
            }
            cluster.closeAsync().join();
        }
    }

    private void stopWithSavepoint() {
        try {
            cluster.stopWithSavepoint(
                            id,
                            "file://" + state.checkpoints().resolve(id.toString()),
                            false,
                            SavepointFormatType.NATIVE)
                    .orTimeout(STOP_SECONDS, TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException e) {
            LOG.warn(
                    "No savepoint, so the next start uses the last checkpoint: {}",
                    ExceptionUtils.getRootCauseMessage(e));
        }
    }
}
