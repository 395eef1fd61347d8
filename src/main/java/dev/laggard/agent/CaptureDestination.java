package dev.laggard.agent;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.laggard.settings.UserException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Appends each message to its file under WORKLOAD/INSTANCE. Several nodes may share the folder. */
final class CaptureDestination implements Destination {

    /** Leaves room for a file's own name within the 255 bytes that file systems allow. */
    private static final int MAX_NAME_LENGTH = 200;

    private final Path root;
    private final String instance;

    CaptureDestination(Path root, Path watched, String instance) {
        this.root = root.toAbsolutePath().normalize();
        this.instance = instance;
        if (this.root.startsWith(watched.toAbsolutePath().normalize())) {
            throw new UserException("--capture " + root + " lies in --dir " + watched + "; choose a folder outside it");
        }
        try {
            Files.createDirectories(root);
        } catch (IOException e) {
            throw new UserException("--capture " + root + ": " + Log.cause(e), e);
        }
    }

    @Override
    public void send(Lane lane, List<OutgoingMessage> messages) throws IOException {
        for (OutgoingMessage message : messages) {
            Path folder = root.resolve(safe(message.workload())).resolve(safe(instance));
            Files.createDirectories(folder);
            append(fileFor(message, folder), message.body());
        }
    }

    /** A job names its own workload, and must not choose a path by that. */
    private static String safe(String name) {
        String plain = name.replaceAll("[^A-Za-z0-9._@=+-]", "_").replaceFirst("^\\.", "_");
        return plain.substring(0, Math.min(plain.length(), MAX_NAME_LENGTH));
    }

    /** The first scope with a pid gets the plain name. */
    private static Path fileFor(OutgoingMessage message, Path folder) throws IOException {
        Path plain = folder.resolve(message.fileName());
        if (message.fileName().equals(OutgoingMessage.NODE_FILE) || !Files.exists(plain)) {
            return plain;
        }
        try (BufferedReader reader = Files.newBufferedReader(plain, StandardCharsets.ISO_8859_1)) {
            String first = reader.readLine();
            boolean own = first == null || scopeOf(first).equals(message.scope());
            return own ? plain : folder.resolve(safe(message.scope()) + "." + message.fileName());
        }
    }

    private static String scopeOf(String rawLine) {
        String line = new String(rawLine.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
        return Lines.parse(line).path("scope").asText();
    }

    private static void append(Path file, byte[] body) throws IOException {
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            long end = endOfWholeLines(channel);
            channel.truncate(end).position(end);
            for (ByteBuffer bytes = ByteBuffer.wrap(body); bytes.hasRemaining(); ) {
                channel.write(bytes);
            }
            channel.force(false); // The node's copy is about to be freed.
        }
    }

    /** A crash or a full disk may have left part of a line, whose message is being sent again. */
    private static long endOfWholeLines(FileChannel channel) throws IOException {
        ByteBuffer last = ByteBuffer.allocate(1);
        long end = channel.size();
        while (end > 0 && channel.read(last.clear(), end - 1) == 1 && last.get(0) != '\n') {
            end--;
        }
        return end;
    }

    @Override
    public void probe() throws IOException {
        Files.delete(Files.createTempFile(root, ".probe", ""));
    }

    @Override
    public String describe() {
        return "the capture " + root;
    }
}
