package dev.laggard.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.decode.Message;
import dev.laggard.decode.MessageDecoder;
import dev.laggard.judge.Detector;
import dev.laggard.judge.JudgeSettings;
import dev.laggard.settings.Settings;
import dev.laggard.settings.WorkloadSettings;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HybridJobTest {
    private final MessageDecoder decoder = new MessageDecoder();

    @Test
    void itsSlowGpuIsNamedThoughItsOptimizerIsNoSlower() {
        HybridJob job = new HybridJob(32, Load.START, HybridJob.USUAL_RATE, true);
        List<Finding> findings = new ArrayList<>();
        Detector detector = new Detector(
                WorkloadSettings.of(Settings.of(JudgeSettings.ALL, Map.of())), findings::add, status -> {});

        for (int second = 0; second < 90; second++) {
            for (int node = 0; node < job.nodes(); node++) {
                for (byte[] message : job.messages(node, second)) {
                    decoder.decode(
                            new Message(message, Map.of(), job.sendTime(node, second), "test"),
                            detector::accept,
                            letter -> {
                                throw new AssertionError(letter.cause());
                            });
                }
            }
        }

        assertThat(findings)
                .filteredOn(finding -> finding.kind() == Kind.STRAGGLERS)
                .flatExtracting(Finding::nodes)
                .extracting(Suspect::instance)
                .containsOnly(job.culprit());
    }
}
