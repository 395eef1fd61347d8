package dev.laggard.agent;

import java.io.PrintWriter;
import java.net.ConnectException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** What the agent tells its operator. A warning that still holds is repeated every ten minutes. */
final class Log {
    private static final long REPEAT_NANOS = Duration.ofMinutes(10).toNanos();
    private static final int MAX_WARNINGS = 1000;

    private final PrintWriter out;
    private final Map<String, Long> warned = new HashMap<>();
    private final AtomicLong dropped = new AtomicLong();
    private final AtomicLong truncations = new AtomicLong();
    private final AtomicLong truncatedBytes = new AtomicLong();

    Log(PrintWriter out) {
        this.out = out;
    }

    void info(String message) {
        out.println(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + printable(message));
        out.flush();
    }

    synchronized void warn(String message) {
        long now = System.nanoTime();
        Long last = warned.get(message);
        if (last == null || now - last > REPEAT_NANOS) {
            warned.values().removeIf(at -> now - at > REPEAT_NANOS);
            if (warned.size() < MAX_WARNINGS) {
                warned.put(message, now);
                info("warning: " + message);
            }
        }
    }

    void dropLine(String file, String why) {
        dropped.incrementAndGet();
        warn(file + ": dropped " + why);
    }

    /** What was written after the agent last looked is lost too, so the count of lines cannot be known. */
    void truncated(String file, long unshippedBytes) {
        truncations.incrementAndGet();
        truncatedBytes.addAndGet(unshippedBytes);
        warn(file + " was truncated, which lost at least " + unshippedBytes + " bytes that were not yet shipped");
    }

    /** Such as "dropped 3". */
    String losses() {
        return truncations.get() == 0
                ? "dropped " + dropped
                : "dropped " + dropped + " and lost an unknown number to truncations (" + truncations + ", of at least "
                        + truncatedBytes + " bytes)";
    }

    /** Jobs choose the names of their files. */
    static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }

    /** The innermost cause, in words even where the JDK gives only a path or nothing. */
    static String cause(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null && !(root.getCause() instanceof ClosedChannelException)) {
            root = root.getCause();
        }
        if (root instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (root instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (root instanceof NotDirectoryException || root instanceof FileAlreadyExistsException) {
            return "not a folder";
        }
        if (root instanceof UnresolvedAddressException) {
            return "unknown host";
        }
        if (root.getMessage() == null) {
            return root instanceof ConnectException
                    ? "connection refused"
                    : root.getClass().getSimpleName();
        }
        return root.getMessage();
    }
}
