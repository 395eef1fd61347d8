package dev.laggard.simulate;

import dev.laggard.telemetry.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Writes a simulation as the files on its nodes. A large job has more files than may be open, so it appends in bursts. */
final class CaptureWriter {
    private static final int MAX_HELD_CHARS = 16 << 20;
    /** One process in this many is caught with a line half written. */
    private static final int TORN_EVERY = 5;

    private final Path folder;
    private final Map<Path, StringBuilder> held = new HashMap<>();
    private final Set<Path> started = new HashSet<>();
    private long heldChars;

    CaptureWriter(Path folder) {
        this.folder = folder;
    }

    void write(Cluster cluster) throws IOException {
        while (cluster.hasNext()) {
            Delivery delivery = cluster.next();
            delivery.writeTo(text(delivery.file()));
            heldChars += delivery.length();
            if (heldChars > MAX_HELD_CHARS) {
                flush();
            }
        }
        for (Worker worker : cluster.workers()) {
            text(worker.latencyFile).append(worker.rank % TORN_EVERY == 1 ? worker.tornLine() : "");
        }
        flush();
    }

    private StringBuilder text(Delivery.File file) {
        Path path = folder.resolve(file.source.instance()).resolve(file.name);
        StringBuilder text = held.computeIfAbsent(path, unused -> new StringBuilder());
        if (started.add(path) && file.source.pid() == Source.NO_PID) {
            text.append(Line.sourceFields(file.source)).append('\n');
        }
        return text;
    }

    private void flush() throws IOException {
        for (Map.Entry<Path, StringBuilder> file : held.entrySet()) {
            Files.createDirectories(file.getKey().getParent());
            Files.writeString(file.getKey(), file.getValue(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
        held.clear();
        heldChars = 0;
    }
}
