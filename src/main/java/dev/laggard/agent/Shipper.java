package dev.laggard.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Ships one lane's files. The files are the queue: nothing is held in memory while the destination is down. */
final class Shipper {
    private static final int MAX_BATCH = 3 << 20;

    record Assignment(FollowedFile file, String workload, String scope, Description said) {}

    private record Taken(FollowedFile file, LineReader.Chunk chunk) {}

    private final Lane lane;
    private final Destination destination;
    private final JobFolder.Context context;
    private final AtomicLong lines = new AtomicLong();

    Shipper(Lane lane, Destination destination, JobFolder.Context context) {
        this.lane = lane;
        this.destination = destination;
        this.context = context;
    }

    long shippedLines() {
        return lines.get();
    }

    /** Ships a chunk of each file. Returns whether any may have more at once. */
    boolean ship(List<Assignment> assignments) throws IOException, InterruptedException {
        List<Taken> taken = new ArrayList<>();
        List<OutgoingMessage> messages = new ArrayList<>();
        Set<String> busy = new HashSet<>();
        boolean more = false;
        int bytes = 0;
        for (Assignment assignment : assignments) {
            // A rotated file comes before its successor, which waits until the older lines have gone.
            String process = assignment.scope() + "/" + assignment.file().name().pid();
            LineReader.Chunk chunk =
                    busy.contains(process) ? null : assignment.file().next();
            if (chunk != null) {
                busy.add(process);
                taken.add(new Taken(assignment.file(), chunk));
                messages.add(message(assignment, chunk));
                bytes += chunk.length();
            }
            if (bytes >= MAX_BATCH) {
                more |= send(taken, messages);
                bytes = 0;
            }
            more |= chunk == null
                    && busy.contains(process)
                    && !assignment.file().isDrained();
        }
        return send(taken, messages) || more;
    }

    private OutgoingMessage message(Assignment assignment, LineReader.Chunk chunk) {
        FileName name = assignment.file().name();
        ObjectNode source = Lines.source(context.node(), assignment.workload(), assignment.scope(), assignment.said())
                .put("pid", name.pid())
                .put("file_id", chunk.fileId())
                .put("offset", chunk.offset());
        byte[] header = Lines.bytes(List.of(source));
        byte[] body = Arrays.copyOf(header, header.length + chunk.length());
        System.arraycopy(chunk.bytes(), 0, body, header.length, chunk.length());
        return new OutgoingMessage(assignment.workload(), assignment.scope(), name.plain(), body);
    }

    private boolean send(List<Taken> taken, List<OutgoingMessage> messages) throws IOException, InterruptedException {
        if (taken.isEmpty()) {
            return false;
        }
        context.offsets().save();
        destination.send(lane, List.copyOf(messages));
        boolean more = false;
        for (Taken one : taken) {
            one.file().shipped(one.chunk());
            lines.addAndGet(one.chunk().lines());
            more |= !one.chunk().last();
        }
        for (Taken one : taken) {
            if (lane == Lane.LATENCY && !context.options().keepFiles) {
                one.file().freeUpTo(one.chunk());
            }
        }
        taken.clear();
        messages.clear();
        return more;
    }
}
