package dev.laggard.agent;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One training process: its files, what the tap says of it, and whether it lives. Times are monotonic nanoseconds. */
final class WatchedProcess {
    /** How long its death is kept back for its last latency records. Its last heartbeats are always waited for. */
    private static final long LATENCY_GRACE = Duration.ofSeconds(2).toNanos();

    private static final long SEARCH_EVERY = Duration.ofSeconds(5).toNanos();

    enum Life {
        ALIVE,
        GONE,
        /** Not found in the process table: it may have ended long ago, or be out of sight. */
        UNSEEN,
        /** It writes although it seems gone, or its lock cannot be tested: what the agent sees is not to be trusted. */
        HIDDEN
    }

    private final long pid;
    private final long ownerUid;
    private final List<FollowedFile> files = new ArrayList<>();
    private Description said = Description.NONE;
    private String saidIn = "";
    private @Nullable String workload;
    private ProcessTable.@Nullable Found inTable;
    private Life life = Life.UNSEEN;
    private long written;
    private long activeAt;
    private long wroteAt;
    private long searchedAt;
    private long searchedFor = -1;

    WatchedProcess(long pid, long ownerUid, long now) {
        this.pid = pid;
        this.ownerUid = ownerUid;
        this.activeAt = now;
        this.wroteAt = now;
        this.searchedAt = now - SEARCH_EVERY;
    }

    long pid() {
        return pid;
    }

    List<FollowedFile> files() {
        return files;
    }

    Description said() {
        return said;
    }

    Life life() {
        return life;
    }

    /** When it last lived or wrote. */
    long activeAt() {
        return activeAt;
    }

    long wroteAt() {
        return wroteAt;
    }

    /** Null until it has written something: the tap's first line may yet name one. */
    @Nullable
    String workload() {
        return workload;
    }

    void readDescription() {
        FileFingerprint first = files.stream()
                .filter(file -> file.name().lane() == Lane.SIGNALS && file.identify() != null)
                .min(Comparator.comparing(
                        file -> file.entry() == null || file.name().rotated()))
                .map(FollowedFile::head)
                .orElse(null);
        if (first != null && !first.fingerprint().equals(saidIn)) {
            saidIn = first.fingerprint();
            Description parsed = Description.parse(first.text());
            said = parsed.equals(Description.NONE) ? said : parsed;
        }
    }

    /** A process keeps the folder's workload once it has it: moving it would look like a death. */
    void chooseWorkload(@Nullable String given, String ofFolder) {
        boolean hasLatency = files.stream().anyMatch(file -> file.name().lane() == Lane.LATENCY);
        if (saidIn.isEmpty() && !hasLatency) {
            return;
        }
        if (given != null || !said.workload().isEmpty()) {
            workload = given != null ? given : said.workload();
        } else if (workload == null) {
            workload = ofFolder;
        }
    }

    void probe(ProcessTable table, long now) {
        // Measured on both sides of the probe, so that what a process writes just before it dies is not growth after.
        boolean wrote = bytesWritten() > written;
        Life seen = hasTap() ? byLock() : byTable(table, now);
        boolean distrusted = life == Life.HIDDEN || (life == Life.GONE && wrote);
        life = seen == Life.GONE && distrusted ? Life.HIDDEN : seen;
        written = bytesWritten();
        wroteAt = wrote ? now : wroteAt;
        if (wrote || life == Life.ALIVE) {
            activeAt = now;
        }
    }

    boolean hasTap() {
        return files.stream().anyMatch(file -> file.name().lane() == Lane.SIGNALS);
    }

    private long bytesWritten() {
        return files.stream()
                .filter(file -> !file.name().rotated())
                .mapToLong(FollowedFile::size)
                .sum();
    }

    private Life byLock() {
        try {
            for (FollowedFile file : files) {
                if (file.name().lane() == Lane.SIGNALS && file.isLocked()) {
                    return Life.ALIVE;
                }
            }
            return Life.GONE;
        } catch (IOException e) {
            return Life.HIDDEN;
        }
    }

    private Life byTable(ProcessTable table, long now) {
        if (inTable != null && inTable.isAlive()) {
            return Life.ALIVE;
        }
        // A search reads all of /proc, so it is made only when the files show that somebody is at work.
        if (life != Life.ALIVE && bytesWritten() != searchedFor && now - searchedAt >= SEARCH_EVERY) {
            searchedAt = now;
            searchedFor = bytesWritten();
            for (FollowedFile file : files) {
                ProcessTable.Found found = table.find(pid, file.inode(), ownerUid);
                if (found != null && found.isAlive()) {
                    inTable = found;
                    return Life.ALIVE;
                }
            }
        }
        return inTable == null ? Life.UNSEEN : Life.GONE;
    }

    /** Whether a pulse without it would overtake its last lines, such as the heartbeat of a clean exit. */
    boolean hasLastLinesToShip(long now) {
        return life == Life.GONE
                && files.stream()
                        .filter(file -> file.name().lane() == Lane.SIGNALS || now - activeAt < LATENCY_GRACE)
                        .anyMatch(file -> !file.isDrained());
    }

    /** Closes deleted files that have a successor, as the tap's have after two rotations. */
    void releaseReplacedFiles() {
        for (FollowedFile file : List.copyOf(files)) {
            if (file.entry() == null && file.isDrained() && file.name().lane() == Lane.SIGNALS && isReplaced(file)) {
                file.finish();
                files.remove(file);
            }
        }
    }

    private boolean isReplaced(FollowedFile old) {
        try {
            return !old.isLocked()
                    && files.stream().anyMatch(file -> file.name().lane() == Lane.SIGNALS && file.entry() != null);
        } catch (IOException e) {
            return false;
        }
    }
}
