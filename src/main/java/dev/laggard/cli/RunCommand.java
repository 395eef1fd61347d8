package dev.laggard.cli;

import dev.laggard.job.connect.Check;
import dev.laggard.job.file.JobFile;
import dev.laggard.job.live.EmbeddedJob;
import dev.laggard.settings.UserException;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        description = "Runs a job file on embedded Flink until it is stopped, resuming from its last checkpoint.",
        footer = {"", "Example:", "  KAFKA_BOOTSTRAP_SERVERS=kafka-1:9092 laggard run jobs/kafka.yaml"})
public final class RunCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "JOB.yaml", description = "A job file; see docs/job-file.md.")
    private Path file;

    @Override
    public void run() {
        JobFile job = JobFile.load(file);
        job.parts().forEach(RunCommand::requireUsable);
        if (System.getenv("LAGGARD_LOG") == null) {
            Configurator.setLevel("dev.laggard", Level.WARN);
        }
        HeapWatch heap = HeapWatch.start();
        try (EmbeddedJob running = EmbeddedJob.start(job)) {
            Runtime.getRuntime().addShutdownHook(new Thread(running::close, "stop"));
            PrintWriter err = spec.commandLine().getErr();
            err.println("Running " + job.name()
                    + running.resumedFrom()
                            .map(from -> ", resumed from " + from)
                            .orElse("")
                    + ". Checkpoints go to " + job.stateDirectory() + ". Ctrl-C stops it.");
            running.awaitEnd(heap::exitIfOutOfMemory);
        }
    }

    /** Somebody is watching this start, so an address that does not answer is an error here. */
    private static void requireUsable(JobFile.Part<?> part) {
        for (Check check : part.connector().check(part.settings())) {
            if (!check.passed()) {
                throw new UserException(
                        part.id() + ": " + check.subject() + ": " + check.detail() + "\n  " + check.remedy());
            }
        }
    }
}
