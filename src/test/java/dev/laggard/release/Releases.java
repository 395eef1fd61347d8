package dev.laggard.release;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The folders in which each release's own code recorded what it offers and stores. */
public final class Releases {
    /** For {@code @MethodSource}: runs a test with each release's folder. */
    public static final String EACH = "dev.laggard.release.Releases#folders";

    private static final Path ROOT = Path.of("src/test/resources/releases").toAbsolutePath();

    private Releases() {}

    public static List<Path> folders() throws IOException {
        try (Stream<Path> folders = Files.list(ROOT)) {
            return folders.filter(Files::isDirectory).sorted().toList();
        }
    }

    /** A new folder for one part of the release that {@code -Drelease=VERSION} names. A recorded part is final. */
    public static Optional<Path> folderToRecord(String part) throws IOException {
        String version = System.getProperty("release");
        if (version == null) {
            return Optional.empty();
        }
        return Optional.of(Files.createDirectory(
                Files.createDirectories(ROOT.resolve(version)).resolve(part)));
    }
}
