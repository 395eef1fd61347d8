package dev.laggard.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds the job folders in the agent's directory. Files that lie in the directory itself are a job with no scope. */
final class JobFolders {
    private static final String NETWORK_FILE_SYSTEMS =
            "nfs\\d?|lustre|cifs|smb\\d?|gpfs|beegfs|ceph|wekafs|panfs|fuse\\.(gcsfuse|sshfs|glusterfs|daos|s3fs)";

    private final JobFolder.Context context;
    private final Log log;
    private final Map<String, JobFolder> folders = new TreeMap<>();
    private IdleFolders idle = new IdleFolders();

    JobFolders(JobFolder.Context context) {
        this.context = context;
        this.log = context.log();
    }

    static boolean isNetworked(String fileSystemType) {
        return fileSystemType.matches(NETWORK_FILE_SYSTEMS);
    }

    /** Empty if it cannot be told, as in some containers. */
    static String fileSystemOf(Path folder) {
        try {
            return Files.getFileStore(folder).type();
        } catch (IOException e) {
            return "";
        }
    }

    static boolean isJobFolder(Listing.Entry entry) {
        return entry.attributes().isDirectory()
                && !entry.name().startsWith(".")
                && !entry.name().equals("lost+found");
    }

    Collection<JobFolder> all() {
        return folders.values();
    }

    List<Shipper.Assignment> assignments(Lane lane) {
        return all().stream()
                .flatMap(folder -> folder.assignments(lane).stream())
                .toList();
    }

    void scan(long now) {
        idle = idle.next(name -> folders.containsKey(Lines.name(name)));
        Set<String> seen = new HashSet<>();
        try (Listing top = Listing.open(context.options().dir, idle)) {
            update("", top, seen, now);
            for (Listing.Entry entry : top.entries()) {
                if (isJobFolder(entry)) {
                    scanFolder(top, entry, seen, now);
                }
            }
        } catch (IOException e) {
            log.warn("cannot read " + context.options().dir + ": " + Log.cause(e));
        }
        folders.forEach((scope, folder) -> {
            if (!seen.contains(scope)) {
                folder.update(null, now);
            }
        });
        folders.entrySet()
                .removeIf(entry ->
                        !seen.contains(entry.getKey()) && entry.getValue().isEmpty());
    }

    private void scanFolder(Listing top, Listing.Entry entry, Set<String> seen, long now) {
        String scope = Lines.name(entry.name());
        try (Listing listing = top.openFolder(entry)) {
            if (seen.contains(scope)) {
                throw new IOException("its name differs from another's only in blanks or unprintable characters");
            }
            if (update(scope, listing, seen, now).mayBeRemoved()) {
                remove(top, entry, listing);
            }
        } catch (NoSuchFileException e) {
            // Removed since it was listed.
        } catch (IOException e) {
            log.warn("cannot read " + top.folder().resolve(entry.path()) + ": " + Log.cause(e));
        }
    }

    private JobFolder update(String scope, Listing listing, Set<String> seen, long now) {
        JobFolder folder = folders.computeIfAbsent(scope, name -> discover(name, listing.folder()));
        folder.update(listing, now);
        seen.add(scope);
        return folder;
    }

    private JobFolder discover(String scope, Path path) {
        String type = fileSystemOf(path);
        if (isNetworked(type)) {
            log.warn(path + " is on " + type + ". If other nodes write there too, their processes are taken for this"
                    + " node's and findings name the wrong machine. Use a local disk");
        }
        if (!scope.isEmpty()) {
            log.info("following " + path);
        }
        return new JobFolder(scope, context);
    }

    private void remove(Listing top, Listing.Entry entry, Listing listing) {
        try {
            // The marker goes last, so that a removal which fails is tried and reported again.
            for (boolean marker : List.of(false, true)) {
                for (Listing.Entry left : listing.entries()) {
                    if (left.name().equals(JobFolder.DONE) == marker) {
                        listing.delete(left);
                    }
                }
            }
            top.delete(entry);
            log.info("removed " + listing.folder() + ", which is done and shipped");
        } catch (IOException e) {
            log.warn("cannot remove " + listing.folder() + ": " + Log.cause(e));
        }
    }
}
