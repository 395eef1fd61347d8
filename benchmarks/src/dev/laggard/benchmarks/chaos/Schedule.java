package dev.laggard.benchmarks.chaos;

import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.simulate.Simulation;
import dev.laggard.transport.kafka.ThreeBrokers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** All that happens in a run, decided by the seed. Times are seconds from its start. */
record Schedule(List<Job> jobs, List<Kill> kills, List<Noise> noises) {
    static final int NODES = 4;
    private static final int GPUS = 2;

    private static final int JOB_EVERY = 75;
    /** The detector must first have seen the job healthy. */
    private static final int MIN_FAULT_AT = 70;
    /** A stall takes a minute to report, and each outage starts that minute again. */
    private static final int FAULT_SECONDS = 210;
    /** After a fault, for the job to recover and end. */
    private static final int TAIL_SECONDS = 45;

    private static final int MIN_KILL_GAP = 35;
    private static final int MIN_DOWN = 2;
    private static final int MAX_DOWN = 20;
    private static final int NOISE_EVERY = 30;

    /** @param reason what must be reported, and of {@code node}; empty for a healthy job */
    record Job(Simulation simulation, String reason, int node) {}

    enum Victim {
        BROKER,
        AGENT,
        DETECTOR
    }

    record Kill(int at, Victim victim, int which, int downFor) {}

    enum Flood {
        GARBAGE,
        LABELS,
        PULSES,
        HUGE_BATCH
    }

    record Noise(int at, Flood flood) {}

    static Schedule of(long seed, int seconds, Instant start) {
        Random random = new Random(seed);
        return new Schedule(jobs(random, seconds, start), kills(random, seconds), noises(random, seconds));
    }

    private static List<Job> jobs(Random random, int seconds, Instant start) {
        List<Job> jobs = new ArrayList<>();
        Scenario steady =
                scenario("steady", random, start, seconds).with(Fault.finish().at(seconds - 15));
        jobs.add(new Job(steady.build(), "", 0));
        List<String> kinds = new ArrayList<>();
        for (int from = 0; ; from += JOB_EVERY) {
            int at = MIN_FAULT_AT + random.nextInt(20);
            int until = at + FAULT_SECONDS;
            if (from + until + TAIL_SECONDS > seconds) {
                return jobs;
            }
            String kind = draw(kinds, List.of("stall", "crash", "slow", "healthy"), random);
            int rank = random.nextInt(NODES * GPUS);
            Scenario job = scenario(kind + "-" + from, random, start.plusSeconds(from), until + TAIL_SECONDS);
            Fault finish = Fault.finish().at(until + TAIL_SECONDS - 15);
            String reason = switch (kind) {
                case "stall" -> {
                    job.with(Fault.stall(rank).at(at).until(until), finish);
                    yield "StalledRankIssue";
                }
                case "crash" -> {
                    job.with(Fault.crash(rank).at(at));
                    yield "MissingHeartbeatIssue";
                }
                case "slow" -> {
                    job.with(Fault.slowGpu(rank, 1.5).at(at).until(until), finish);
                    yield "Stragglers";
                }
                default -> {
                    job.with(finish);
                    yield "";
                }
            };
            jobs.add(new Job(job.build(), reason, rank / GPUS));
        }
    }

    private static Scenario scenario(String workload, Random random, Instant start, int seconds) {
        return Scenario.ddp(NODES)
                .gpusPerNode(GPUS)
                .full()
                .workload(workload)
                .seed(random.nextInt(1 << 30))
                .startingAt(start)
                .seconds(seconds);
    }

    private static List<Kill> kills(Random random, int seconds) {
        List<Kill> kills = new ArrayList<>();
        List<Victim> victims = new ArrayList<>();
        for (int at = MIN_KILL_GAP; at + MIN_KILL_GAP < seconds; at += MIN_KILL_GAP + random.nextInt(MIN_KILL_GAP)) {
            Victim victim = draw(victims, List.of(Victim.values()), random);
            int which = random.nextInt(victim == Victim.BROKER ? ThreeBrokers.COUNT : NODES);
            kills.add(new Kill(at, victim, which, MIN_DOWN + random.nextInt(MAX_DOWN - MIN_DOWN + 1)));
        }
        return kills;
    }

    private static List<Noise> noises(Random random, int seconds) {
        List<Noise> noises = new ArrayList<>();
        List<Flood> floods = new ArrayList<>();
        for (int at = NOISE_EVERY; at + NOISE_EVERY < seconds; at += NOISE_EVERY) {
            noises.add(new Noise(at + random.nextInt(NOISE_EVERY / 2), draw(floods, List.of(Flood.values()), random)));
        }
        return noises;
    }

    /** As from a deck that is shuffled when it runs out, so that every kind comes up. */
    private static <T> T draw(List<T> deck, List<T> all, Random random) {
        if (deck.isEmpty()) {
            deck.addAll(all);
            Collections.shuffle(deck, random);
        }
        return deck.remove(0);
    }
}
