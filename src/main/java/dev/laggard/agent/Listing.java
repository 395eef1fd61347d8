package dev.laggard.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * An open folder. The agent may be root and the folder a job's, so every call is relative to the open folder and
 * follows no link.
 */
final class Listing implements AutoCloseable {
    static final int MAX_ENTRIES = 10_000;

    /** @param path one name, as bytes: its text may not lead back to it */
    record Entry(Path path, BasicFileAttributes attributes) {
        String name() {
            return path.toString();
        }

        Object inode() {
            return attributes.fileKey();
        }
    }

    /** What it skips costs no memory, and does not count towards {@link #MAX_ENTRIES}. */
    interface Filter {
        boolean skips(SecureDirectoryStream<Path> parent, Path name);
    }

    private final Path folder;
    private final SecureDirectoryStream<Path> stream;
    private final List<Entry> entries = new ArrayList<>();

    private Listing(Path folder, SecureDirectoryStream<Path> stream, Filter filter) throws IOException {
        this.folder = folder;
        this.stream = stream;
        try {
            list(filter);
        } catch (IOException | DirectoryIteratorException e) {
            stream.close();
            throw e instanceof IOException plain ? plain : new IOException(e);
        }
    }

    /** The agent's top folder, without the job folders that are idle. */
    static Listing open(Path folder) throws IOException {
        return open(folder, new IdleFolders());
    }

    @SuppressWarnings("StreamResourceLeak")
    static Listing open(Path folder, Filter filter) throws IOException {
        DirectoryStream<Path> stream = Files.newDirectoryStream(folder);
        if (stream instanceof SecureDirectoryStream<Path> secure) {
            return new Listing(folder, secure, filter);
        }
        stream.close();
        throw new IOException("the agent needs Linux");
    }

    private void list(Filter filter) throws IOException {
        for (Path path : stream) {
            Path name = path.getFileName();
            if (filter.skips(stream, name)) {
                continue;
            }
            if (entries.size() == MAX_ENTRIES) {
                throw new IOException("it has over " + MAX_ENTRIES + " entries");
            }
            try {
                BasicFileAttributeView view =
                        stream.getFileAttributeView(name, BasicFileAttributeView.class, NOFOLLOW_LINKS);
                entries.add(new Entry(name, view.readAttributes()));
            } catch (NoSuchFileException e) {
                // Deleted since it was listed.
            }
        }
        entries.sort(Comparator.comparing(Entry::path));
    }

    Path folder() {
        return folder;
    }

    List<Entry> entries() {
        return entries;
    }

    Listing openFolder(Entry entry) throws IOException {
        return new Listing(
                folder.resolve(entry.path()),
                stream.newDirectoryStream(entry.path(), NOFOLLOW_LINKS),
                (parent, name) -> false);
    }

    /** Nothing is written through it. Asking for writing too keeps it from blocking, should the file become a pipe. */
    FileChannel openFile(Entry entry) throws IOException {
        if (entry.attributes().isSymbolicLink()) {
            throw new IOException("it is a symbolic link, and links are not followed");
        }
        if (!entry.attributes().isRegularFile()) {
            throw new IOException("it is not a regular file");
        }
        if (unixAttribute(entry, "nlink") > 1) {
            throw new IOException("it is a hard link, and links are not followed");
        }
        try {
            return (FileChannel) stream.newByteChannel(entry.path(), Set.of(READ, WRITE, NOFOLLOW_LINKS));
        } catch (FileSystemException e) {
            return (FileChannel) stream.newByteChannel(entry.path(), Set.of(READ, NOFOLLOW_LINKS));
        }
    }

    long unixAttribute(Entry entry, String name) throws IOException {
        Object value = Files.getAttribute(folder.resolve(entry.path()), "unix:" + name, NOFOLLOW_LINKS);
        return Integer.toUnsignedLong((Integer) value);
    }

    /** A folder must be empty. */
    void delete(Entry entry) throws IOException {
        try {
            if (entry.attributes().isDirectory()) {
                stream.deleteDirectory(entry.path());
            } else {
                stream.deleteFile(entry.path());
            }
        } catch (NoSuchFileException e) {
            // As good as deleted.
        }
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
