package dev.laggard.agent;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/**
 * Frees part of a file that CoMMA is still writing. Deleting it would free nothing and truncating it would race with
 * the writer, so this punches a hole. Java 17 cannot, so util-linux's fallocate does.
 */
final class HolePuncher {

    private static final int TIMEOUT_SECONDS = 60;

    private static final int MAX_QUOTED_BYTES = 300;

    private HolePuncher() {}

    /** The file must be open in this process. It is named by its descriptor, since a job could swap its path. */
    static void punch(Object inode, long from, long to) throws IOException, InterruptedException {
        Path descriptor = ProcessTable.descriptorOf(Path.of("/proc/self").toRealPath(), inode);
        if (descriptor == null) {
            throw new IOException("it is not among the agent's open files in /proc");
        }
        Process fallocate = new ProcessBuilder(
                        "fallocate", "-p", "-o", "" + from, "-l", "" + (to - from), descriptor.toString())
                .redirectErrorStream(true)
                .start();
        try {
            if (!fallocate.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                throw new IOException("fallocate did not finish in " + TIMEOUT_SECONDS + " s");
            }
            if (fallocate.exitValue() != 0) {
                String said =
                        new String(fallocate.getInputStream().readNBytes(MAX_QUOTED_BYTES), StandardCharsets.UTF_8);
                throw new IOException(
                        said.replace(descriptor.toString(), "the file").strip());
            }
        } finally {
            fallocate.destroyForcibly();
        }
    }
}
