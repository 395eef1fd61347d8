package dev.laggard.judge.internal.hang;

import static dev.laggard.settings.Durations.SECOND;

import dev.laggard.judge.internal.model.GpuSymptoms;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingJob;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.telemetry.Fact;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Places a hang on the one node whose GPU or network port failed as the job stopped. */
final class HardwareFaults {
    /** DCGM's exporter reads every 30 s and the agent every 15 s, and the stop itself is known to a heartbeat. */
    private static final long MAX_APART = 60 * SECOND;

    private HardwareFaults() {}

    static Placement place(TrainingJob job, long stoppedAt, Tick tick) {
        Map<Node, List<TrainingProcess>> hit = new LinkedHashMap<>();
        String fact = "";
        for (TrainingProcess process : job.processes()) {
            for (GpuSymptoms.Symptom symptom : process.node().gpus().current(tick.now())) {
                String gpu = process.source().fact(Fact.GPU);
                boolean onItsGpu = gpu.equals(String.valueOf(symptom.gpu()));
                if (symptom.bearing() == GpuSymptoms.Bearing.ANY
                        && Math.abs(symptom.since() - stoppedAt) <= MAX_APART
                        && (onItsGpu || gpu.isEmpty() || symptom.gpu() == GpuSymptoms.NO_GPU)) {
                    List<TrainingProcess> its = hit.computeIfAbsent(process.node(), node -> new ArrayList<>());
                    if (onItsGpu && !its.contains(process)) {
                        its.add(process);
                    }
                    fact = PlacementText.hardwareFault(process.node(), symptom);
                }
            }
        }
        if (hit.size() != 1) {
            return Placement.NONE;
        }
        Node node = hit.keySet().iterator().next();
        return Placement.onNode(Placement.Basis.HARDWARE, node, hit.getOrDefault(node, List.of()), fact);
    }
}
