package dev.laggard.benchmarks.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laggard.simulate.AgentMessage;
import dev.laggard.simulate.Simulation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/**
 * Stands in for a job's processes: writes their files in real time, in each node's folder, and holds each tap's lock for
 * as long as its process lives. Returns how many lines it wrote.
 */
final class JobPlayer implements Callable<Long> {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Simulation simulation;
    private final Map<String, Path> folders = new HashMap<>();
    private final Map<Path, Map<Long, FileChannel>> taps = new HashMap<>();
    private long lines;

    JobPlayer(Simulation simulation, List<Path> nodes) {
        this.simulation = simulation;
        for (int node = 0; node < nodes.size(); node++) {
            folders.put(simulation.instance(node), nodes.get(node).resolve(simulation.workload()));
        }
    }

    @Override
    public Long call() throws IOException, InterruptedException {
        for (AgentMessage message : simulation.messages()) {
            Thread.sleep(Math.max(0, message.arrival() / 1_000 - System.currentTimeMillis()));
            List<String> text = new String(message.body(), UTF_8).lines().toList();
            ObjectNode source = (ObjectNode) JSON.readTree(text.get(0));
            Path folder = folders.get(message.key());
            if (source.has("pid")) {
                write(folder, source, message.arrival(), text.subList(1, text.size()));
            } else {
                endAllBut(JSON.readTree(text.get(1)).path("pids"), folder);
            }
        }
        for (Path folder : taps.keySet()) {
            endAllBut(JSON.createArrayNode(), folder);
        }
        return lines;
    }

    private void write(Path folder, ObjectNode source, long now, List<String> text) throws IOException {
        long pid = source.path("pid").asLong();
        Map<Long, FileChannel> ofNode = taps.computeIfAbsent(folder, unused -> new HashMap<>());
        if (!ofNode.containsKey(pid)) {
            ofNode.put(pid, openTap(folder, source, now));
        }
        String joined = String.join("\n", text) + "\n";
        if (Set.of("HEARTBEAT", "LINK")
                .contains(JSON.readTree(text.get(0)).path("cat").asText())) {
            ofNode.get(pid).write(ByteBuffer.wrap(joined.getBytes(UTF_8)));
        } else {
            Files.writeString(folder.resolve("latency-" + pid + ".txt"), joined, CREATE, APPEND);
        }
        lines += text.size();
    }

    /** It gets its name only once it is locked, or the agent could see a process that is dead before it has begun. */
    private FileChannel openTap(Path folder, ObjectNode source, long now) throws IOException {
        Path hidden = Files.createDirectories(folder).resolve(".tap");
        FileChannel tap = FileChannel.open(hidden, CREATE, APPEND);
        tap.lock();
        source.put("ts", now).remove(List.of("instance_id", "host", "scope", "file_id", "offset"));
        tap.write(ByteBuffer.wrap((source + "\n").getBytes(UTF_8)));
        lines++;
        Files.move(hidden, folder.resolve("tap-" + source.path("pid").asLong() + ".txt"));
        return tap;
    }

    private void endAllBut(JsonNode pids, Path folder) throws IOException {
        Set<Long> living = pids.valueStream().map(JsonNode::asLong).collect(Collectors.toSet());
        for (Map.Entry<Long, FileChannel> tap :
                taps.getOrDefault(folder, Map.of()).entrySet()) {
            if (!living.contains(tap.getKey())) {
                tap.getValue().close();
            }
        }
    }
}
