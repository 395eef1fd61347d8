package dev.laggard.simulate;

import static dev.laggard.telemetry.OperationName.ALL_GATHER;
import static dev.laggard.telemetry.OperationName.ALL_REDUCE;
import static dev.laggard.telemetry.OperationName.BROADCAST;
import static dev.laggard.telemetry.OperationName.REDUCE_SCATTER;

import dev.laggard.simulate.Item.Pattern;
import java.util.List;

/** What the ranks of one pipeline stage do in a step, for each kind of job. Sizes are mebibytes for a 2 s step. */
final class Program {
    /** Shares of a step's compute: the backward pass is twice the forward one. */
    static final double FORWARD = 0.33;

    static final double BACKWARD = 0.64;
    static final double OPTIMIZER = 0.03;
    /** The part of a layer's compute that depends on routing: its experts, or its embedding tables. */
    private static final double EXPERT_SHARE = 0.5;

    private static final double TABLE_SHARE = 0.25;

    private final Job job;
    private final Script script;
    private final int layers;
    private final boolean training;
    /** More layers split the same model more finely. */
    private final double layerSize;

    private Program(Job job, boolean training) {
        this.job = job;
        this.training = training;
        script = new Script(job);
        layers = job.model().layers();
        layerSize = (double) usualLayers(job.style()) / layers;
    }

    static int usualLayers(Job.Style style) {
        return switch (style) {
            case DDP, FSDP, HSDP -> 5;
            case MEGATRON, MOE -> 2;
            case RECOMMENDER -> 1;
        };
    }

    /** A step of training, or else of evaluation, which has forward passes only. */
    static List<Task> of(Job job, int stage, boolean training) {
        Program program = new Program(job, training);
        Script script = program.script;
        script.add(new Item.Load(), Task.Stream.MAIN);
        // A job that is tuned to overlap has no call that lines its replicas up before the first gradient.
        script.blocking(job.tensor() > 1 || job.model().overlap() ? Group.TENSOR : Group.DATA, BROADCAST, 2_048);
        switch (job.style()) {
            case DDP -> program.ddp();
            case FSDP -> program.sharded(Group.DATA);
            case HSDP -> program.sharded(Group.INNER);
            case MEGATRON -> new PipelineProgram(job, stage, script, training).write();
            case MOE -> program.experts();
            case RECOMMENDER -> program.recommender();
        }
        if (job.habits().stepSync() || !training) {
            // The loss, which the CPU then reads.
            script.blocking(Group.DATA, ALL_REDUCE, 4);
        }
        return script.tasks();
    }

    /** How many calls a rank makes in the program, if no all-to-all has an empty split. */
    static int maxCalls(Job job, List<Task> program) {
        int calls = 0;
        for (Task task : program) {
            if (task.item() instanceof Item.Collective) {
                calls++;
            } else if (task.item() instanceof Item.Exchange exchange) {
                calls += exchange.sends() && exchange.receives() ? 2 : 1;
            } else if (task.item() instanceof Item.Shuffle shuffle) {
                calls += shuffle.pattern() == Pattern.RING ? 2 : 2 * (job.inner() - 1);
            }
        }
        return calls;
    }

    private long perLayer(double mebibytes) {
        return script.mebibytes(mebibytes * layerSize);
    }

    private void ddp() {
        script.compute(FORWARD);
        if (training) {
            int reduced = Script.NOTHING;
            for (int bucket = 0; bucket < layers; bucket++) {
                script.compute(BACKWARD / layers);
                reduced = script.start(Group.DATA, ALL_REDUCE, perLayer(640 + 128 * (bucket % 5)));
            }
            script.await(reduced);
            script.compute(OPTIMIZER);
        }
    }

    /** Sharded over the group. With an inner group, each layer's shards are then all-reduced between the groups. */
    private void sharded(Group group) {
        int depth = job.model().overlap() ? job.model().prefetch() : 0;
        int passes = training ? 2 * layers : layers;
        int[] gathered = new int[passes];
        int requested = 0;
        int scattered = Script.NOTHING;
        int reduced = Script.NOTHING;
        for (int pass = 0; pass < passes; pass++) {
            boolean forward = pass < layers;
            // The backward pass prefetches only once it has begun.
            for (; requested <= Math.min(pass + depth, (forward ? layers : passes) - 1); requested++) {
                gathered[requested] = script.start(group, ALL_GATHER, perLayer(unit(requested)));
            }
            script.await(gathered[pass]);
            script.compute((forward ? FORWARD : BACKWARD) / layers);
            if (!forward) {
                scattered = script.start(group, REDUCE_SCATTER, perLayer(2 * unit(pass)));
                if (group == Group.INNER) {
                    reduced = script.start(Group.OUTER, ALL_REDUCE, perLayer(2 * unit(pass)));
                    script.chain(scattered, reduced);
                }
            }
        }
        if (training) {
            script.await(scattered);
            script.await(reduced);
            script.compute(OPTIMIZER);
        }
    }

    /** The first layer, which the backward pass meets last, also holds the embeddings. */
    private int unit(int pass) {
        return pass == 0 || pass == 2 * layers - 1 ? 384 : 256;
    }

    private void experts() {
        for (int layer = 0; layer < layers; layer++) {
            script.compute(FORWARD * (1 - EXPERT_SHARE) / layers);
            if (!job.model().hiddenAllToAll()) {
                // The CPU must know the splits to enqueue the sends.
                script.synchronize();
            }
            visitExperts(layer, FORWARD);
        }
        if (training) {
            int dense = Script.NOTHING;
            int copies = Script.NOTHING;
            for (int layer = layers - 1; layer >= 0; layer--) {
                visitExperts(layer, BACKWARD);
                copies = script.start(Group.OUTER, ALL_REDUCE, perLayer(512));
                script.compute(BACKWARD * (1 - EXPERT_SHARE) / layers);
                dense = script.start(Group.DATA, ALL_REDUCE, perLayer(1_024));
            }
            script.await(dense);
            script.await(copies);
            script.compute(OPTIMIZER);
        }
    }

    private void visitExperts(int layer, double pass) {
        script.add(new Item.Shuffle(Pattern.DISPATCH, layer, perLayer(512)), Task.Stream.MAIN);
        script.compute(pass * EXPERT_SHARE / layers, layer);
        script.add(new Item.Shuffle(Pattern.COMBINE, layer, perLayer(512)), Task.Stream.MAIN);
    }

    /** Each layer is a set of tables: indices go to their owners, embeddings come back, and gradients go there. */
    private void recommender() {
        double dense = (1 - TABLE_SHARE) / 2;
        int embeddings = Script.NOTHING;
        for (int layer = 0; layer < layers; layer++) {
            script.await(script.add(new Item.Shuffle(Pattern.DISPATCH, layer, perLayer(32)), Task.Stream.INNER));
            script.compute(FORWARD * TABLE_SHARE / layers, layer);
            embeddings = script.add(new Item.Shuffle(Pattern.COMBINE, layer, perLayer(2_048)), Task.Stream.INNER);
        }
        script.compute(FORWARD * dense);
        script.await(embeddings);
        script.compute(FORWARD * dense);
        if (training) {
            script.compute(BACKWARD * dense);
            script.start(Group.DATA, ALL_REDUCE, script.mebibytes(1_024));
            int[] gradients = new int[layers];
            for (int layer = 0; layer < layers; layer++) {
                Item shuffle = new Item.Shuffle(Pattern.DISPATCH, layer, perLayer(2_048));
                gradients[layer] = script.add(shuffle, Task.Stream.INNER);
            }
            script.compute(BACKWARD * dense);
            int reduced = script.start(Group.DATA, ALL_REDUCE, script.mebibytes(768));
            for (int layer = 0; layer < layers; layer++) {
                script.await(gradients[layer]);
                script.compute(BACKWARD * TABLE_SHARE / layers, layer);
            }
            script.await(reduced);
            script.compute(OPTIMIZER);
        }
    }
}
