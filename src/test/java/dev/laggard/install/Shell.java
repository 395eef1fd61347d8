package dev.laggard.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs what a user would type, in a folder and with settings of its own. */
record Shell(Path folder, Map<String, String> environment) {
    record Result(int status, String out, String err) {}

    Result run(String script) throws IOException, InterruptedException {
        Path out = Files.createTempFile(folder, "out", "");
        Path err = Files.createTempFile(folder, "err", "");
        ProcessBuilder builder = new ProcessBuilder("bash", "-c", script)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().removeIf(name -> name.matches("LAGGARD_.*|.*JAVA.*_OPTIONS"));
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            process.getOutputStream().close();
            assertThat(process.waitFor(10, TimeUnit.MINUTES)).as(script).isTrue();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
        return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    }

    /** Returns the standard output of a script that must succeed and have nothing to complain of. */
    String quietly(String script) throws IOException, InterruptedException {
        Result result = run(script);
        assertThat(result.err()).as(script).isEmpty();
        assertThat(result.status()).as(script).isZero();
        return result.out();
    }
}
