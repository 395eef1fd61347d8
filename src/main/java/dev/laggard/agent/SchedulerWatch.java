package dev.laggard.agent;

import dev.laggard.telemetry.JobState;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Learns what the scheduler has done with one folder's job: from Slurm when a process exits or all fall quiet, and
 * otherwise from the files that a hook leaves. Times are monotonic nanoseconds.
 */
final class SchedulerWatch {
    /** A hook writes one of {@link JobState.State} into this file. */
    static final String STATE_FILE = "state";

    /** Longer than CoMMA's usual heartbeat interval, so that only a job that is stopped, or has no tap, is this quiet. */
    private static final long QUIET = Duration.ofSeconds(15).toNanos();

    // Every node of a job asks, so these spare the controller.
    private static final long MIN_BETWEEN_QUESTIONS = Duration.ofSeconds(1).toNanos();
    private static final long MIN_BETWEEN_QUIET_QUESTIONS =
            Duration.ofMinutes(1).toNanos();

    /** A state file that is older when it is first seen may be that of a container which has restarted since. */
    private static final Duration MAX_FILE_AGE = Duration.ofMinutes(2);

    private static final int MAX_FILE_BYTES = 32;

    /** @param serial differs for each answer, even one that repeats the last */
    record Word(JobState.State state, long serial) {}

    private final @Nullable Squeue squeue;
    private final Log log;
    private @Nullable Word word;
    private long serial;
    private @Nullable Future<JobState.State> answer;
    private boolean wanted;
    private boolean askedAboutAnExit;
    private @Nullable Long askedAt;
    private Set<Long> living = Set.of();
    private boolean sawProcesses;
    private boolean wasDone;
    private Instant fileVersion = Instant.EPOCH;

    SchedulerWatch(@Nullable Squeue squeue, Log log) {
        this.squeue = squeue;
        this.log = log;
    }

    @Nullable
    Word word() {
        return word;
    }

    void read(Listing folder, Listing.Entry entry) throws IOException {
        Instant written = entry.attributes().lastModifiedTime().toInstant();
        if (written.equals(fileVersion) || entry.attributes().size() == 0) {
            return;
        }
        ByteBuffer content = ByteBuffer.allocate(MAX_FILE_BYTES);
        try (FileChannel channel = folder.openFile(entry)) {
            channel.read(content, 0);
        }
        fileVersion = written;
        String text = new String(content.array(), 0, content.position(), StandardCharsets.UTF_8);
        try {
            JobState.State state = JobState.State.valueOf(text.strip().toUpperCase(Locale.ROOT));
            if (written.isAfter(Instant.now().minus(MAX_FILE_AGE))) {
                say(state);
            }
        } catch (IllegalArgumentException e) {
            log.warn(folder.folder().resolve(STATE_FILE) + " holds no state such as TERMINATED; ignoring it");
        }
    }

    /** @param done whether the scheduler's hook has marked the folder as done */
    void update(Collection<WatchedProcess> processes, boolean done, long now) {
        List<WatchedProcess> alive = processes.stream()
                .filter(process -> process.life() == WatchedProcess.Life.ALIVE)
                .toList();
        Set<Long> pids = alive.stream().map(WatchedProcess::pid).collect(Collectors.toSet());
        boolean quiet = !alive.isEmpty() && alive.stream().allMatch(process -> now - process.wroteAt() > QUIET);
        if (hasEnded() && !done && living.isEmpty() && !pids.isEmpty() && sawProcesses) {
            // The container has started again in the same folder.
            word = null;
        }
        if (word != null && word.state() == JobState.State.SUSPENDED && squeue != null && !quiet && !alive.isEmpty()) {
            say(JobState.State.RUNNING);
        }
        wanted |= !pids.containsAll(living) || (done && !wasDone);
        sawProcesses |= !processes.isEmpty();
        living = pids;
        wasDone = done;
        takeAnswer();
        if (squeue != null && answer == null && !hasEnded() && !processes.isEmpty()) {
            askIfDue(squeue, quiet, now);
        }
        if (done && !hasEnded() && (squeue == null || (answer == null && !wanted))) {
            say(JobState.State.ENDED);
        }
    }

    private void askIfDue(Squeue slurm, boolean quiet, long now) {
        long pause = wanted ? MIN_BETWEEN_QUESTIONS : MIN_BETWEEN_QUIET_QUESTIONS;
        if ((wanted || quiet) && (askedAt == null || now - askedAt >= pause)) {
            FutureTask<JobState.State> question = new FutureTask<>(slurm::ask);
            Thread thread = new Thread(question, "squeue");
            thread.setDaemon(true);
            thread.start();
            answer = question;
            askedAt = now;
            askedAboutAnExit = wanted;
            wanted = false;
        }
    }

    private void takeAnswer() {
        if (answer == null || !answer.isDone()) {
            return;
        }
        try {
            JobState.State state = answer.get();
            // RUNNING tells the detector that the scheduler did not cause the exits so far, so it must be fresh.
            if (state != JobState.State.RUNNING || askedAboutAnExit || word != null) {
                say(state);
            }
        } catch (ExecutionException e) {
            log.warn("cannot ask Slurm how a job ended: " + Log.cause(e)
                    + ". A cancelled job will look killed; name the program with --squeue");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        answer = null;
    }

    private boolean hasEnded() {
        return word != null && word.state().isEnd();
    }

    private void say(JobState.State state) {
        word = new Word(state, ++serial);
    }
}
