package dev.laggard.job.connect.google;

import dev.laggard.job.connect.Check;
import dev.laggard.job.connect.internal.BatchingSinkOperator;
import dev.laggard.transport.google.Misconfiguration;
import dev.laggard.transport.internal.BatchClient;
import java.io.IOException;
import java.util.List;

/** Puts what a client learned, or what it threw, in {@code doctor}'s terms. */
final class GoogleChecks {
    interface Probe {
        String run() throws IOException, InterruptedException;
    }

    private GoogleChecks() {}

    static List<Check> ofSink(String subject, BatchingSinkOperator.Opener<?> opener) {
        return of(subject, () -> {
            try (BatchClient<?> client = opener.open(skipped -> {})) {
                return client.check();
            }
        });
    }

    static List<Check> of(String subject, Probe probe) {
        try {
            return List.of(Check.passed(subject, probe.run()));
        } catch (Misconfiguration e) {
            return List.of(Check.failed(subject, e.problem(), e.remedy()));
        } catch (IOException | IllegalArgumentException e) {
            String remedy = "Check endpoint and the network path to it; for RESOURCE_EXHAUSTED, the project's quota";
            return List.of(Check.failed(subject, String.valueOf(e.getMessage()), remedy));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of(Check.failed(subject, "interrupted", "Run the check again"));
        }
    }
}
