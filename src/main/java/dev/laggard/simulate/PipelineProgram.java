package dev.laggard.simulate;

import static dev.laggard.telemetry.OperationName.ALL_GATHER;
import static dev.laggard.telemetry.OperationName.ALL_REDUCE;
import static dev.laggard.telemetry.OperationName.REDUCE_SCATTER;

import java.util.HashMap;
import java.util.Map;

/**
 * A stage's step in a Megatron job, with a distributed optimizer. With overlap, parameters are gathered under the first
 * forward pass of each chunk, and gradients are reduce-scattered under its last backward pass.
 */
final class PipelineProgram {
    private static final int PARAMETER_MEBIBYTES = 768;
    private static final int GRADIENT_MEBIBYTES = 1_536;

    private final Job job;
    private final int stage;
    private final Script script;
    private final boolean training;
    private final int count;
    private final int layers;
    /** A stage's layers in all its chunks. */
    private final int pieces;

    private int reduced = Script.NOTHING;

    PipelineProgram(Job job, int stage, Script script, boolean training) {
        this.job = job;
        this.stage = stage;
        this.script = script;
        this.training = training;
        count = job.model().microbatches();
        layers = Math.max(1, job.model().layers() / job.model().interleave());
        pieces = layers * job.model().interleave();
    }

    void write() {
        if (job.model().interleave() > 1) {
            interleaved();
        } else {
            plain();
        }
        if (training) {
            boolean overlap = job.model().overlap();
            script.await(reduced);
            if (!overlap) {
                script.blocking(Group.DATA, REDUCE_SCATTER, script.mebibytes(GRADIENT_MEBIBYTES));
            }
            script.blocking(Group.PIPELINE, ALL_REDUCE, 4);
            script.compute(Program.OPTIMIZER);
            if (!overlap) {
                script.blocking(Group.DATA, ALL_GATHER, script.mebibytes(PARAMETER_MEBIBYTES));
            }
        }
    }

    /** 1F1B, with a send and a receive paired in its steady part, or GPipe. Sends and receives block. */
    private void plain() {
        boolean alternates = training && job.model().oneForwardOneBackward();
        int warmUp = alternates ? Math.min(job.pipeline() - 1 - stage, count) : count;
        for (int batch = 0; batch < warmUp; batch++) {
            exchange(stage - 1, false, true);
            forward(batch);
            exchange(stage + 1, true, false);
        }
        for (int batch = warmUp; batch < count; batch++) {
            if (batch == warmUp) {
                exchange(stage - 1, false, true);
            }
            forward(batch);
            exchange(stage + 1, true, true);
            backward(batch - warmUp);
            exchange(stage - 1, true, batch < count - 1);
        }
        for (int batch = count - warmUp; training && batch < count; batch++) {
            exchange(stage + 1, false, true);
            backward(batch);
            exchange(stage - 1, true, false);
        }
    }

    private void exchange(int peerStage, boolean sends, boolean receives) {
        if (peerStage >= 0 && peerStage < job.pipeline()) {
            script.add(new Item.Exchange(peerStage, sends, receives, activations()), Task.Stream.MAIN);
        }
    }

    private long activations() {
        return script.mebibytes(48);
    }

    private void interleaved() {
        Map<Interleaving.Pass, Integer> inputs = new HashMap<>();
        for (Interleaving.Event event : Interleaving.of(job, training)) {
            Interleaving.Pass pass = event.pass();
            boolean forward = pass.forward();
            if (event.isTransfer()) {
                int from = pass.stage(job);
                int to = pass.next(job).stage(job);
                if (from == stage) {
                    Task.Stream stream = forward ? Task.Stream.FORWARD_SEND : Task.Stream.BACKWARD_SEND;
                    script.add(new Item.Exchange(to, true, false, activations()), stream);
                } else if (to == stage) {
                    Task.Stream stream = forward ? Task.Stream.FORWARD_RECEIVE : Task.Stream.BACKWARD_RECEIVE;
                    inputs.put(pass.next(job), script.add(new Item.Exchange(from, false, true, activations()), stream));
                }
            } else if (pass.stage(job) == stage) {
                script.await(inputs.getOrDefault(pass, Script.NOTHING));
                if (forward) {
                    forward(pass.batch());
                } else {
                    backward(pass.batch());
                }
            }
        }
    }

    private void forward(int batch) {
        boolean gathers = training && job.model().overlap() && batch == 0;
        int gathered = gathers ? gather() : Script.NOTHING;
        for (int layer = 0; layer < layers; layer++) {
            int next = gathers && layer + 1 < layers ? gather() : Script.NOTHING;
            script.await(gathered);
            layer(Program.FORWARD);
            gathered = next;
        }
    }

    private int gather() {
        return script.start(Group.DATA, ALL_GATHER, script.mebibytes((double) PARAMETER_MEBIBYTES / pieces));
    }

    private void backward(int batch) {
        for (int layer = 0; layer < layers; layer++) {
            layer(Program.BACKWARD);
            if (job.model().overlap() && batch == count - 1) {
                long bytes = script.mebibytes((double) GRADIENT_MEBIBYTES / pieces);
                reduced = script.start(Group.DATA, REDUCE_SCATTER, bytes);
            }
        }
    }

    /** With context parallelism, each block of keys and values is passed on while it is being attended to. */
    private void layer(double pass) {
        double size = (double) Program.usualLayers(job.style()) / pieces;
        for (int block = 1; block <= job.inner(); block++) {
            int passed = Script.NOTHING;
            if (block < job.inner()) {
                long bytes = script.mebibytes(384 * size / job.inner());
                passed = script.add(new Item.Shuffle(Item.Pattern.RING, 0, bytes), Task.Stream.INNER);
            }
            script.compute(pass / count / pieces / job.inner());
            script.await(passed);
        }
        script.blocking(Group.TENSOR, ALL_REDUCE, script.mebibytes(192 * size));
    }
}
