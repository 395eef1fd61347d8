package dev.laggard.benchmarks.accuracy;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** What is done to a job, and how often each comes up within its section. */
enum Trouble {
    SLOW_GPU("slow GPU", Section.SLOWDOWNS, 26),
    SLOW_NODE("slow node", Section.SLOWDOWNS, 9),
    SLOW_HOST("slow host", Section.SLOWDOWNS, 11),
    SLOW_NIC("slow NIC", Section.SLOWDOWNS, 10),
    SLOW_LINK("slow link", Section.SLOWDOWNS, 6),
    GPU_AND_NIC("a slow GPU and a slow NIC", Section.SLOWDOWNS, 4),
    SEVERAL_NODES("several slow nodes", Section.SLOWDOWNS, 5),
    WHOLE_STAGE("slow node that holds a whole stage", Section.SLOWDOWNS, 4),
    VERY_SLOW("peers wait over 10 s", Section.SLOWDOWNS, 5),
    INTERMITTENT_GPU("intermittent GPU", Section.SLOWDOWNS, 8),
    INTERMITTENT_HOST("intermittent host", Section.SLOWDOWNS, 7),
    FLAPPING_NIC("flapping NIC", Section.SLOWDOWNS, 5),

    SLOW_UPLINK("slow uplink", Section.JOB_WIDE, 3),
    SLOW_STORAGE("slow storage", Section.JOB_WIDE, 3),
    HOT_EXPERT("hot expert", Section.JOB_WIDE, 3),
    EVERYONE_SLOWS("everyone slows", Section.JOB_WIDE, 1),

    STALL("stall", Section.HANGS, 18),
    MISMATCH("mismatched call", Section.HANGS, 4),
    CRASH("crash", Section.HANGS, 12),
    EARLY_CRASH("crash in the first seconds", Section.HANGS, 4),
    EXCEPTION("exception", Section.HANGS, 13),
    NODE_LOSS("node loss", Section.HANGS, 5),
    WEDGE("wedged GPU", Section.HANGS, 18),
    XID("wedged GPU with an XID", Section.HANGS, 4),
    FABRIC_HANG("fabric hang", Section.HANGS, 9),
    KILL("kill", Section.HANGS, 2),
    ABORT("abort of all ranks", Section.HANGS, 4),
    CANCEL("cancel", Section.HANGS, 7),
    /** Never drawn: it is every other cancellation. */
    REPORTED_CANCEL("cancel that the scheduler reports", Section.HANGS, 0),

    NONE("healthy", Section.HEALTHY, 1);

    final String label;
    private final Section section;
    private final int weight;

    Trouble(String label, Section section, int weight) {
        this.label = label;
        this.section = section;
        this.weight = weight;
    }

    static List<Trouble> of(Section section) {
        return Arrays.stream(values())
                .filter(trouble -> trouble.section == section)
                .toList();
    }

    static Trouble draw(Section section, SplittableRandom random) {
        List<Trouble> all = of(section);
        return all.get(Trials.weighted(
                random, all.stream().mapToInt(trouble -> trouble.weight).toArray()));
    }

    boolean isIntermittent() {
        return this == INTERMITTENT_GPU || this == INTERMITTENT_HOST || this == FLAPPING_NIC;
    }

    /** Whether one process fails, which is to be named alone. */
    boolean isFailure() {
        return this == CRASH || this == EARLY_CRASH || this == EXCEPTION;
    }

    boolean isWedge() {
        return this == WEDGE || this == XID;
    }
}
