package dev.laggard.transport.internal;

import dev.laggard.settings.UserException;
import dev.laggard.telemetry.DeadLetter;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * A client that writes items to an outside service in batches. It throws a {@link UserException} for a fault that no
 * retry will cure, such as a missing permission, and the job then stops instead of restarting.
 */
public interface BatchClient<T> extends AutoCloseable {
    /** Returns only when each item has been accepted or refused for good; an IOException means that neither is known. */
    void send(List<T> items, Consumer<DeadLetter> refused) throws IOException, InterruptedException;

    /** Tries the other end without storing anything, and says what it learned. */
    String check() throws IOException, InterruptedException;

    @Override
    void close();
}
