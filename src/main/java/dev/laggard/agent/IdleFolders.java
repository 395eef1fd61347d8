package dev.laggard.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.BasicFileAttributeView;
import java.util.function.Predicate;

/**
 * Leaves out of one listing the job folders that hold nothing to ship. Each pod leaves one behind, and the agent cannot
 * remove it, because a pod that has not begun to train has one too. They take no memory, and where there are many, each
 * listing looks into a different part of them.
 */
final class IdleFolders implements Listing.Filter {
    /** At four scans a second this takes about 1% of a core, and finds a new job among 10,000 folders within 10 s. */
    private static final int LOOKS_PER_SCAN = 250;

    private final long scan;
    private final int period;
    private final Predicate<String> isFollowed;
    private int skipped;

    /** It looks into every folder. */
    IdleFolders() {
        this(0, 1, name -> false);
    }

    private IdleFolders(long scan, int period, Predicate<String> isFollowed) {
        this.scan = scan;
        this.period = period;
        this.isFollowed = isFollowed;
    }

    /** The filter for the next listing. What is followed is looked at every time. */
    IdleFolders next(Predicate<String> followed) {
        return new IdleFolders(scan + 1, 1 + skipped / LOOKS_PER_SCAN, followed);
    }

    @Override
    public boolean skips(SecureDirectoryStream<Path> parent, Path entry) {
        String name = entry.toString();
        boolean due = Math.floorMod(scan + name.hashCode(), period) == 0
                || FileName.parse(name) != null
                || name.equals(PauseFile.NAME)
                || isFollowed.test(name);
        boolean skips = !due || isIdle(parent, entry);
        skipped += skips ? 1 : 0;
        return skips;
    }

    private static boolean isIdle(SecureDirectoryStream<Path> parent, Path entry) {
        try {
            // Asked first, because opening a pipe would block.
            if (!parent.getFileAttributeView(entry, BasicFileAttributeView.class, NOFOLLOW_LINKS)
                    .readAttributes()
                    .isDirectory()) {
                return false;
            }
            try (DirectoryStream<Path> folder = parent.newDirectoryStream(entry, NOFOLLOW_LINKS)) {
                for (Path inside : folder) {
                    if (!JobFolder.isOfNoInterest(inside.getFileName().toString())) {
                        return false;
                    }
                }
            }
            return true;
        } catch (IOException | DirectoryIteratorException e) {
            // Whoever reads it reports that.
            return false;
        }
    }
}
