package dev.laggard;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/**
 * The outside programs that {@code .ci/run} installs. Without one, a test is skipped on a developer's machine, but fails
 * in CI, where a skip would hide a broken installation for good.
 */
public final class Installed {
    /** Set by {@code .ci/run}. */
    static final String REQUIRED = "LAGGARD_TEST_REQUIRE_PROGRAMS";

    private Installed() {}

    /** The first of these names that is on the PATH. */
    public static Path program(String... names) {
        return program(System.getenv(), names);
    }

    /** Ends the test for want of something that is not a program, such as a library. */
    public static void missing(String what) {
        missing(System.getenv(), what);
    }

    /** For a test that has something to check either way. */
    public static boolean has(String name) {
        return find(System.getenv(), name).isPresent();
    }

    static Path program(Map<String, String> environment, String... names) {
        return find(environment, names).orElseGet(() -> missing(environment, names[0]));
    }

    private static Optional<Path> find(Map<String, String> environment, String... names) {
        String[] folders = environment.getOrDefault("PATH", "").split(File.pathSeparator, -1);
        return Arrays.stream(names)
                .flatMap(name -> Arrays.stream(folders).map(folder -> Path.of(folder, name)))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    private static Path missing(Map<String, String> environment, String what) {
        return environment.containsKey(REQUIRED)
                ? fail(what + " is missing, although .ci/install.d should have installed it")
                : abort(what + " is not installed");
    }
}
