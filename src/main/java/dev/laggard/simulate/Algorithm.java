package dev.laggard.simulate;

import java.util.Locale;

/** How NCCL runs an all-reduce between nodes. Other collectives always use a ring. */
public enum Algorithm {
    /** A rank's first send is its own GPU's arrival. */
    RING,
    /** A node first sends when all its ranks have arrived. */
    TREE,
    /** A tree between nodes and NVLink SHARP within each. Only the full settings show its sends. */
    NVLS_TREE;

    private final String label = name().toLowerCase(Locale.ROOT);

    /** As in a record's {@code algo}. */
    public String label() {
        return label;
    }
}
