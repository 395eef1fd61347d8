package dev.laggard.agent;

import java.io.IOException;
import java.util.List;

/** Where messages go. The two lanes call it at the same time. */
interface Destination extends AutoCloseable {
    /** Returns once every message is stored. After a failure any of them may have been, and all are sent again. */
    void send(Lane lane, List<OutgoingMessage> messages) throws IOException, InterruptedException;

    /** Proves that sending works, and leaves nothing that counts as telemetry. */
    default void probe() throws IOException, InterruptedException {
        for (Lane lane : Lane.values()) {
            send(lane, List.of(new OutgoingMessage("", "", OutgoingMessage.NODE_FILE, Lines.tick())));
        }
    }

    String describe();

    @Override
    default void close() {}
}
