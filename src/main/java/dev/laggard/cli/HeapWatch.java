package dev.laggard.cli;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Ends the process when it runs out of memory, since Flink's and Kafka's threads then die one by one and the rest wait
 * for them. Java's own {@code ExitOnOutOfMemoryError} would also end it at a Kafka batch that the source can skip.
 */
final class HeapWatch {
    /** That of {@code ExitOnOutOfMemoryError}. */
    static final int EXIT_STATUS = 3;

    /** With more than this still in use after a full collection, the collector takes nearly all the time. */
    private static final double MAX_USED = 0.9;

    /** A large message passes within a look or two, and a full collection pauses the job. */
    private static final int FULL_LOOKS = 5;

    private static final Duration INTERVAL = Duration.ofSeconds(1);

    /** Made beforehand, because there will be no memory to make it with. */
    private final byte[] lastWords = ("laggard: out of memory, with a heap of "
                    + (Runtime.getRuntime().maxMemory() >> 20)
                    + " MiB. The next run resumes from the last checkpoint; give it more with LAGGARD_JAVA_OPTS=-Xmx...\n")
            .getBytes(StandardCharsets.UTF_8);

    private HeapWatch() {}

    static HeapWatch start() {
        HeapWatch watch = new HeapWatch();
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            watch.exitIfOutOfMemory(failure);
            System.err.println(
                    "laggard: thread " + thread.getName() + " died: " + ExceptionUtils.getStackTrace(failure));
        });
        Thread thread = new Thread(watch::watch, "heap-watch");
        thread.setDaemon(true);
        thread.start();
        return watch;
    }

    void exitIfOutOfMemory(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError) {
                exit();
            }
        }
    }

    private void watch() {
        for (int full = 0; ; LockSupport.parkNanos(INTERVAL.toNanos())) {
            full = isFull() ? full + 1 : 0;
            if (full == FULL_LOOKS) {
                full = 0;
                System.gc();
                if (isFull()) {
                    exit();
                }
            }
        }
    }

    private static boolean isFull() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.totalMemory() - runtime.freeMemory() > MAX_USED * runtime.maxMemory();
    }

    /** Without the shutdown hook, whose savepoint could not be taken. */
    private synchronized void exit() {
        try {
            System.err.write(lastWords, 0, lastWords.length);
        } finally {
            Runtime.getRuntime().halt(EXIT_STATUS);
        }
    }
}
