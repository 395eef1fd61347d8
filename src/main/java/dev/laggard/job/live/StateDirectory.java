package dev.laggard.job.live;

import dev.laggard.settings.UserException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where an embedded job keeps its checkpoints and the savepoint of its stop, by run. One job at a time may use it. */
final class StateDirectory implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StateDirectory.class);
    private static final String METADATA = "_metadata";

    /** What Flink says when it cannot read the state of an operator or of a source's enumerator. */
    private static final Pattern RESTORE_FAILURE = Pattern.compile(
            "Could not restore (keyed|operator) state backend|OperatorCoordinatorHolder\\.resetToCheckpoint|restoreEnumerator|deserializeCheckpoint");

    private final Path checkpoints;
    private final FileChannel lock;

    StateDirectory(Path directory) {
        checkpoints = directory.toAbsolutePath().resolve("checkpoints");
        try {
            Files.createDirectories(checkpoints);
            lock = FileChannel.open(directory.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (!acquire(lock)) {
                lock.close();
                throw new UserException("state-dir: another job is using " + directory + "; stop it, or set state-dir");
            }
            removeEmptyRuns();
        } catch (IOException e) {
            throw new UserException("state-dir: cannot keep checkpoints in " + directory + ": " + e, e);
        }
    }

    private static boolean acquire(FileChannel lock) throws IOException {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false;
        }
    }

    /** Flink deletes a run's files once a later run has its own checkpoint, but leaves the folders. */
    private void removeEmptyRuns() throws IOException {
        try (Stream<Path> runs = Files.list(checkpoints)) {
            for (Path run : runs.toList()) {
                try (Stream<Path> walk = Files.walk(run)) {
                    List<Path> inside = walk.sorted(Comparator.reverseOrder()).toList();
                    if (inside.stream().allMatch(Files::isDirectory)) {
                        for (Path folder : inside) {
                            Files.delete(folder);
                        }
                    }
                }
            }
        }
    }

    Path checkpoints() {
        return checkpoints;
    }

    /**
     * Starts from the newest checkpoint that can be restored, or from null if there is none at all. Nothing is changed
     * unless a start succeeds.
     */
    <T> T resume(Function<@Nullable Path, T> start) {
        Map<Path, String> damaged = new LinkedHashMap<>();
        List<Path> readable = newestFirst(damaged);
        for (Path checkpoint : readable) {
            try {
                T job = start.apply(checkpoint);
                damaged.forEach((path, cause) -> setAside(path, cause, checkpoint));
                readable.stream()
                        .filter(other -> !other.equals(checkpoint) && !damaged.containsKey(other))
                        .forEach(older -> FileUtils.deleteQuietly(older.toFile()));
                return job;
            } catch (IllegalStateException e) {
                if (!RESTORE_FAILURE.matcher(ExceptionUtils.getStackTrace(e)).find()) {
                    throw e;
                }
                if (ExceptionUtils.getRootCauseMessage(e).contains("later release")) {
                    throw new UserException(
                            "state-dir: " + checkpoint + ": " + ExceptionUtils.getRootCauseMessage(e), e);
                }
                damaged.put(checkpoint, ExceptionUtils.getRootCauseMessage(e));
            }
        }
        if (damaged.isEmpty()) {
            return start.apply(null);
        }
        String causes = damaged.entrySet().stream()
                .map(each -> each.getKey() + " (" + each.getValue() + ")")
                .collect(Collectors.joining(", nor "));
        throw new UserException("state-dir: cannot read " + causes + ", and there is no earlier checkpoint\n"
                + "  Put it back from a backup, or delete it to start afresh, which forgets the open incidents.");
    }

    /** Flink writes {@code _metadata} last, and numbers checkpoints and savepoints on from the one that it restored. */
    private List<Path> newestFirst(Map<Path, String> damaged) {
        Map<Path, Long> numbers = new HashMap<>();
        try (Stream<Path> files = Files.find(checkpoints, 3, (file, attributes) -> file.endsWith(METADATA))) {
            for (Path checkpoint : files.map(Path::getParent).toList()) {
                try {
                    numbers.put(checkpoint, number(checkpoint));
                } catch (IOException | RuntimeException e) {
                    damaged.put(checkpoint, e.toString());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return numbers.entrySet().stream()
                .sorted(Map.Entry.<Path, Long>comparingByValue().reversed())
                .map(Map.Entry::getKey)
                .toList();
    }

    private static long number(Path checkpoint) throws IOException {
        try (var in =
                new DataInputStream(new BufferedInputStream(Files.newInputStream(checkpoint.resolve(METADATA))))) {
            return Checkpoints.loadCheckpointMetadata(in, StateDirectory.class.getClassLoader(), "file://" + checkpoint)
                    .getCheckpointId();
        }
    }

    /** Its number is about to be used again, so it must no longer count as a checkpoint. */
    private static void setAside(Path checkpoint, String cause, Path used) {
        LOG.warn("Checkpoint {} is damaged ({}); resumed from {}, so some entries may repeat", checkpoint, cause, used);
        try {
            Files.move(checkpoint.resolve(METADATA), checkpoint.resolve(METADATA + ".damaged"));
        } catch (IOException e) {
            LOG.warn("Cannot set {} aside; delete it: {}", checkpoint, e.toString());
        }
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
