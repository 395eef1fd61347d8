package dev.laggard.benchmarks.accuracy;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** The kinds of job that are drawn. */
enum Shape {
    SERIAL_DDP("DDP, one stream"),
    SERIAL_FSDP("FSDP, one stream"),
    SERIAL_MEGATRON("tensor and pipeline, one stream"),
    DDP("DDP"),
    CPU_BOUND("DDP bound by the CPU"),
    FSDP("FSDP"),
    HSDP("hybrid sharding"),
    MEGATRON("tensor and pipeline"),
    INTERLEAVED("interleaved pipeline"),
    CONTEXT("context parallel"),
    MOE("mixture of experts"),
    HIDDEN_MOE("experts, all-to-all unrecorded"),
    RECOMMENDER("recommender"),
    ALL_TO_ALL_ONLY("all-to-all alone"),
    PAIRS("all-to-all between two ranks");

    static final List<Shape> ALL = List.of(values());

    final String label;

    Shape(String label) {
        this.label = label;
    }

    static List<Shape> where(Predicate<Shape> which) {
        return Arrays.stream(values()).filter(which).toList();
    }

    /** All others overlap communication with compute, or use all-to-all. */
    boolean isSerial() {
        return this == SERIAL_DDP || this == SERIAL_FSDP || this == SERIAL_MEGATRON;
    }

    boolean isMegatron() {
        return this == SERIAL_MEGATRON || this == MEGATRON || this == INTERLEAVED || this == CONTEXT;
    }

    boolean usesAllToAll() {
        return this == MOE || this == HIDDEN_MOE || this == RECOMMENDER || this == ALL_TO_ALL_ONLY || this == PAIRS;
    }

    boolean isDataParallelOrSharded() {
        return !isMegatron() && !usesAllToAll();
    }
}
