package dev.laggard.benchmarks.accuracy;

import dev.laggard.benchmarks.accuracy.RandomJob.Layout;
import dev.laggard.benchmarks.accuracy.Trials.Drawn;
import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import java.util.List;
import java.util.SplittableRandom;

/** Draws jobs that stop short. Times are seconds. */
final class Hangs {
    /** One job in this many is a stall among 4,096 ranks. */
    private static final int HUGE_EVERY = 199;

    private static final double SECONDS_TO_FIND = 120;
    private static final double RARE_ALL_REDUCE_SECONDS = 300;

    private Hangs() {}

    static Drawn draw(long seed, SplittableRandom random, int maxRanks) {
        boolean huge = seed % HUGE_EVERY == 0;
        Trouble trouble = huge ? Trouble.STALL : Trouble.draw(Section.HANGS, random);
        RandomJob job = huge
                ? new RandomJob(random, Shape.FSDP, Math.min(maxRanks, Trials.HUGE_RANKS), Layout.ANY)
                : new RandomJob(
                        random, Trials.any(random, shapes(trouble, random)), Trials.size(random, maxRanks), Layout.ANY);
        Trials.pace(job);
        job.sometimes(0.2, "old NCCL", job.scenario::oldNccl);
        job.sometimes(0.2, "monitor every", 1, 10, job.scenario::monitorEvery);
        double onset = job.between(45, 60);
        if (trouble == Trouble.EARLY_CRASH) {
            // The job connects by 2.5 s, and a process's first heartbeat comes at any time up to 12.5 s.
            onset = job.between(2.6, 4);
        } else if (job.ranks <= 32 && job.chance(0.15)) {
            onset += 2 * job.draw("rare all-reduce every", RARE_ALL_REDUCE_SECONDS, job.scenario::rareAllReduceEvery);
        }
        job.with(fault(trouble, job).at(onset));
        job.scenario.seconds(onset + SECONDS_TO_FIND);
        if (trouble.isFailure()) {
            job.sometimes(0.5, "torchrun", job.scenario::torchrun);
            job.sometimes(0.35, "kill on bad exit", () -> {
                job.scenario.killOnBadExit();
                job.releasesGpus();
            });
        } else if (trouble.isWedge()) {
            job.sometimes(0.5, "then run-ahead a whole step", () -> job.scenario.runAhead(Scenario.WHOLE_STEP));
        } else if (trouble == Trouble.KILL || trouble == Trouble.ABORT || trouble == Trouble.CANCEL) {
            job.releasesGpus();
        }
        if (seed % 2 == 0) {
            job.scenario.schedulerWord();
            return new Drawn(job, trouble == Trouble.CANCEL ? Trouble.REPORTED_CANCEL : trouble);
        }
        return new Drawn(job, trouble);
    }

    private static List<Shape> shapes(Trouble trouble, SplittableRandom random) {
        if (trouble.isWedge() && random.nextBoolean()) {
            return Shape.where(Shape::isDataParallelOrSharded);
        }
        return Shape.where(shape -> trouble != Trouble.MISMATCH || shape != Shape.ALL_TO_ALL_ONLY);
    }

    private static Fault fault(Trouble trouble, RandomJob job) {
        return switch (trouble) {
            case STALL -> Fault.stall(job.anyRank());
            case MISMATCH -> Fault.mismatch(job.anyRank());
            case CRASH, EARLY_CRASH -> Fault.crash(job.anyRank());
            case EXCEPTION -> Fault.exception(job.anyRank());
            case NODE_LOSS -> Fault.nodeLoss(job.anyNode());
            case WEDGE -> Fault.wedge(job.anyRank());
            case XID -> Fault.xid(job.anyRank());
            case FABRIC_HANG -> Fault.fabricHang();
            case KILL -> Fault.kill();
            case ABORT -> Fault.abort();
            case CANCEL -> Fault.cancel(job.between(5, 60));
            default -> throw new IllegalArgumentException(trouble + " is no hang");
        };
    }

    static Drawn fastStall(SplittableRandom random, int maxRanks) {
        int size = Trials.size(random, Math.min(maxRanks, 128));
        RandomJob job = new RandomJob(random, Trials.any(random, Shape.ALL), size, Layout.ANY);
        job.step(2);
        double onset = job.between(45, 60);
        job.with(Fault.stall(job.anyRank()).at(onset));
        job.scenario.heartbeat(1).seconds(onset + 45);
        return new Drawn(job, Trouble.STALL);
    }
}
