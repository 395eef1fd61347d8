package dev.laggard.metrics.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/** The sinks of this process, and whether each can write. It is shared memory because a blocked stream carries no news. */
public final class BlockedSinks {
    private static final Map<BooleanSupplier, String> SINKS = new ConcurrentHashMap<>();

    public interface Registration extends AutoCloseable {
        @Override
        void close();
    }

    private BlockedSinks() {}

    /** Each subtask of a sink registers by itself. */
    public static Registration register(String sink, BooleanSupplier isBlocked) {
        SINKS.put(isBlocked, sink);
        return () -> SINKS.remove(isBlocked);
    }

    public static void forEach(BiConsumer<String, Boolean> action) {
        SINKS.forEach((isBlocked, sink) -> action.accept(sink, isBlocked.getAsBoolean()));
    }
}
