package dev.laggard.capture;

import dev.laggard.settings.UserException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds the text files of one path, in a fixed order, unpacking what must be. */
final class Finder {
    private final ReadLog log;
    private final List<TextFile> found = new ArrayList<>();
    private final Unpacker unpacker;

    Finder(ReadLog log, Scratch scratch) {
        this.log = log;
        this.unpacker = new Unpacker(log, scratch, found::add);
    }

    List<TextFile> find(InputStream standardInput) {
        Path path = log.path();
        try {
            if (PathNames.isStandardInput(path)) {
                unpacker.unpack(new Unpacker.Place(List.of(), "stdin", log.shownPath(), 0), standardInput);
            } else if (Files.isDirectory(path)) {
                findInFolder(path);
            } else {
                findInFile(path);
            }
        } catch (IOException e) {
            throw new UserException("cannot read " + log.shownPath() + ": " + reason(e), e);
        }
        if (!Files.isDirectory(path)) {
            dropWrappingFolder();
        }
        found.sort(Comparator.comparing(TextFile::shown));
        return found;
    }

    static String reason(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (failure instanceof AccessDeniedException) {
            return "permission denied";
        }
        String reason = failure instanceof FileSystemException named ? named.getReason() : failure.getMessage();
        return reason == null ? "it ends too soon" : PathNames.printable(reason);
    }

    private void findInFile(Path file) throws IOException {
        String name = String.valueOf(file.getFileName());
        Unpacker.Place place = new Unpacker.Place(List.of(), name, log.shownPath(), 0);
        if (!Files.isRegularFile(file)) {
            try (InputStream pipe = Files.newInputStream(file)) {
                unpacker.unpack(place, pipe);
            }
            return;
        }
        unpacker.take(place, file, Files.size(file));
        Path folder = PathNames.whole(file).getParent();
        Path folderName = folder == null ? null : folder.getFileName();
        boolean isOneProcess = found.size() == 1
                && CaptureFileName.of(PathNames.unpacked(name)).isUsual();
        if (isOneProcess
                && folderName != null
                && CaptureFileName.of(PathNames.unpacked(name)).host().isEmpty()) {
            found.set(0, found.get(0).in(List.of(log.workload(), folderName.toString())));
        }
    }

    /** An archive of a capture usually holds the capture's own folder, which is no instance unless it is one node's. */
    private void dropWrappingFolder() {
        boolean wrapped = found.stream().noneMatch(file -> file.folders().isEmpty())
                && found.stream().map(file -> file.folders().get(0)).distinct().count() == 1;
        if (wrapped) {
            log.nameFolder(found.get(0).folders().get(0));
            found.replaceAll(
                    file -> file.in(file.folders().subList(1, file.folders().size())));
        }
    }

    private void findInFolder(Path root) throws IOException {
        for (Map.Entry<Path, Long> file : list(root).entrySet()) {
            List<String> folders = new ArrayList<>();
            root.relativize(file.getKey()).forEach(part -> folders.add(part.toString()));
            String name = folders.remove(folders.size() - 1);
            String shown = PathNames.printable(file.getKey().toString());
            try {
                unpacker.take(new Unpacker.Place(List.copyOf(folders), name, shown, 0), file.getKey(), file.getValue());
            } catch (IOException e) {
                noteUnreadable(file.getKey(), e);
            }
        }
    }

    private Map<Path, Long> list(Path root) throws IOException {
        Map<Path, Long> sizes = new TreeMap<>();
        Files.walkFileTree(root, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                return folder.endsWith(".git") ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (attributes.isRegularFile()) {
                    sizes.put(file, attributes.size());
                } else {
                    // Opening a pipe would wait for ever.
                    log.note("Skipped, as a broken link or not a file", file.toString());
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) {
                if (!(failure instanceof FileSystemLoopException)) {
                    noteUnreadable(file, failure);
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return sizes;
    }

    private void noteUnreadable(Path file, IOException failure) {
        log.note("Could not be read, so whatever it holds is missing", file + " (" + reason(failure) + ")");
    }
}
