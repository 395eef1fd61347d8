package dev.laggard.agent;

import dev.laggard.settings.UserException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** The jars that a managed Kafka needs for its login. Kafka and JAAS find classes through the thread's class loader. */
final class LoginLibraries {
    private final ClassLoader loader;

    LoginLibraries(List<Path> jars) {
        loader = new URLClassLoader(
                jars.stream().map(LoginLibraries::url).toArray(URL[]::new), LoginLibraries.class.getClassLoader());
    }

    private static URL url(Path jar) {
        if (!Files.isRegularFile(jar) || !Files.isReadable(jar)) {
            throw new UserException("--kafka-jar " + jar + ": not a file that this user can read");
        }
        try {
            return jar.toUri().toURL();
        } catch (MalformedURLException e) {
            throw new UserException("--kafka-jar " + jar + ": " + e.getMessage(), e);
        }
    }

    /** Threads that {@code work} starts keep the libraries, so a login can be renewed. */
    <T> T with(Supplier<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return work.get();
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
