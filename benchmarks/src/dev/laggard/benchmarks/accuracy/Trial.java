package dev.laggard.benchmarks.accuracy;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Simulation;
import java.util.List;

/**
 * A job to be judged.
 *
 * @param faults with the harmless events
 * @param holdsGpus false if the fault soon ends every process, so that the time after it is not lost on the GPUs
 * @param habits what was drawn beside the shape, for people
 */
record Trial(
        Section section,
        long seed,
        Profile profile,
        Simulation simulation,
        Shape shape,
        Trouble trouble,
        List<Fault> faults,
        double stepSeconds,
        boolean holdsGpus,
        String habits) {

    /** Jobs whose seed this divides are also given to the plain methods, and also run with CoMMA's defaults. */
    static final int COMPARED_EVERY = 4;

    boolean isCompared() {
        return seed % COMPARED_EVERY == 0;
    }

    boolean hangs() {
        return section.hangs();
    }

    /** Whether a machine slows the job. */
    boolean slows() {
        return section == Section.SLOWDOWNS || (section == Section.STARTS && trouble != Trouble.NONE);
    }

    int stallTimeoutSeconds() {
        return section == Section.FAST_STALLS ? 10 : 60;
    }

    Fault firstFault() {
        return faults.get(0);
    }

    double days() {
        return (simulation.endMicros() - simulation.startMicros()) / 86_400e6;
    }

    @Override
    public String toString() {
        String settings = profile == Profile.FULL ? "" : " --settings " + profile;
        return "--only " + section + settings + " --replay " + seed + ": " + trouble.label + " in " + simulation + "; "
                + habits;
    }
}
