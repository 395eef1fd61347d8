package dev.laggard.judge.internal.model;

import dev.laggard.judge.internal.incident.FindingBuffer;
import dev.laggard.judge.internal.incident.IncidentLifecycle;
import dev.laggard.judge.internal.incident.Incidents;
import dev.laggard.judge.internal.incident.Subject;
import dev.laggard.telemetry.Fact;
import dev.laggard.telemetry.JobState;
import dev.laggard.telemetry.Source;
import dev.laggard.verdict.Finding;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Processes that communicators connect: one attempt of one training job. */
@SuppressWarnings("EnumOrdinal") // only indexes transient counts
public final class TrainingJob {
    /** What people know a job by. They become labels of its entries. */
    private static final List<Fact> LABEL_FACTS = List.of(Fact.JOB_NAME, Fact.USER, Fact.PARTITION, Fact.ARRAY_TASK);

    private final int id;
    private final long firstSeen;
    private final Progress progress = new Progress();
    private final Progress dataProgress = new Progress();
    private final HangState hangs = new HangState();
    private final StragglerState stragglers = new StragglerState();
    private final SlowSwitches slowSwitches = new SlowSwitches();
    private final Incidents incidents = new Incidents();
    /** Kept apart from the processes, so that an incident can be closed after they are dropped. */
    private Finding.Context context = Finding.Context.NONE;

    // The roster keeps these.
    final transient List<TrainingProcess> processes = new ArrayList<>();
    final transient List<Communicator> communicators = new ArrayList<>();
    transient int nodeCount;

    // Summed up from the processes at each tick.
    private transient long lastHeard;
    private transient long linkMeasuredAt;
    private transient long heartbeatInterval;
    private transient long stepMicros;
    private transient boolean hasOperations;
    private transient JobState.@Nullable State schedulerEnd;
    private transient long schedulerEndAt;
    private final transient int[] countByLiveness = new int[Liveness.values().length];

    TrainingJob(int id, long firstSeen) {
        this.id = id;
        this.firstSeen = firstSeen;
    }

    @SuppressWarnings("unused") // for stored state
    private TrainingJob() {
        this(0, 0);
    }

    /** The tick as this job sees it: while the scheduler holds it suspended, silence proves nothing. */
    public Tick excusingSuspension(Tick tick) {
        boolean suspended = false;
        boolean ended = false;
        for (TrainingProcess process : processes) {
            SchedulerWord word = process.schedulerWord();
            // The word lapses with its agent, whose pulses keep the process heard.
            suspended |= word.state() == JobState.State.SUSPENDED
                    && process.droppedAt() == 0
                    && tick.now() - process.lastHeard() < tick.thresholds().stallTimeout;
            ended |= word.isEnd();
        }
        hangs.suspendedUntil = suspended && !ended ? tick.now() : hangs.suspendedUntil;
        return tick.excusedUntil(hangs.suspendedUntil);
    }

    public boolean isSuspended(Tick tick) {
        return hangs.suspendedUntil == tick.now();
    }

    /** Brings each process's liveness and the job's progress up to this tick. */
    public void refresh(Tick tick) {
        lastHeard = 0;
        linkMeasuredAt = 0;
        heartbeatInterval = 0;
        stepMicros = 0;
        hasOperations = false;
        long lastProgress = 0;
        long lowerBound = 0;
        for (TrainingProcess process : processes) {
            lastHeard = Math.max(lastHeard, process.lastHeard());
            heartbeatInterval = Math.max(heartbeatInterval, process.heartbeats().interval());
            linkMeasuredAt = Math.max(linkMeasuredAt, process.linkMeasuredAt());
            stepMicros = Math.max(stepMicros, process.stepMicros());
            hasOperations |= process.lastOperations() != 0;
            lastProgress = Math.max(lastProgress, process.progress().last());
            lowerBound = Math.max(lowerBound, process.progress().lowerBound());
            progress.catchUp(process.progress().signs(), process.progress().signGap());
        }
        Arrays.fill(countByLiveness, 0);
        for (TrainingProcess process : processes) {
            process.liveness = Liveness.of(process, heartbeatIntervalOrAssumed(tick), tick);
            countByLiveness[process.liveness.ordinal()]++;
        }
        progress.update(lastProgress, lowerBound, tick);
        refreshCommunicators(tick);
        refreshSchedulerEnd(tick);
        if (tick.now() == firstSeen || tick.isEvery(tick.thresholds().statusEvery)) {
            describe();
        }
    }

    private void refreshCommunicators(Tick tick) {
        long lastData = 0;
        for (Communicator communicator : communicators) {
            communicator.refresh(tick);
            lastData = Math.max(
                    lastData,
                    communicator.carriesData() ? communicator.progress().last() : 0);
        }
        dataProgress.update(lastData, 0, tick);
    }

    private void refreshSchedulerEnd(Tick tick) {
        schedulerEnd = null;
        schedulerEndAt = 0;
        boolean allAreEnding = true;
        for (TrainingProcess process : processes) {
            SchedulerWord word = process.schedulerWord();
            JobState.State state = word.state();
            if (state != null && state.isEnd()) {
                schedulerEnd = schedulerEnd == null || state.compareTo(schedulerEnd) > 0 ? state : schedulerEnd;
                schedulerEndAt = Math.max(schedulerEndAt, word.since());
            } else {
                allAreEnding &= process.liveness.hasLeft();
            }
        }
        boolean wentOn = progress.lowerBound() > schedulerEndAt + tick.thresholds().teardown;
        if (wentOn || (schedulerEnd == JobState.State.TERMINATED && !allAreEnding)) {
            schedulerEnd = null;
        }
    }

    /** How the scheduler says that the whole job ended; null if it has not, or the job has worked on since. */
    public JobState.@Nullable State schedulerEnd() {
        return schedulerEnd;
    }

    public long schedulerEndAt() {
        return schedulerEndAt;
    }

    private void describe() {
        Source source = processes.stream()
                .map(TrainingProcess::source)
                .filter(declared ->
                        !declared.facts().isEmpty() || !declared.labels().isEmpty())
                .findFirst()
                .orElse(processes.get(0).source());
        context = new Finding.Context(
                source.fact(Fact.PLATFORM),
                source.fact(Fact.CLUSTER),
                source.fact(Fact.JOB),
                source.fact(Fact.ATTEMPT),
                source.fact(Fact.RAY_JOB_ID),
                source.fact(Fact.RAY_SUBMISSION_ID),
                labels(source));
    }

    private static Map<String, String> labels(Source source) {
        Map<String, String> labels = new TreeMap<>(source.labels());
        for (Fact fact : LABEL_FACTS) {
            if (!source.fact(fact).isEmpty()) {
                labels.put(fact.field(), source.fact(fact));
            }
        }
        return labels;
    }

    /** Later jobs have higher ids. */
    public int id() {
        return id;
    }

    public long firstSeen() {
        return firstSeen;
    }

    public Progress progress() {
        return progress;
    }

    /** That of the communicators that carry data. Its gaps outlive their rebuilding, and no monitoring thread fills them. */
    public Progress dataProgress() {
        return dataProgress;
    }

    public HangState hangs() {
        return hangs;
    }

    public StragglerState stragglers() {
        return stragglers;
    }

    public SlowSwitches slowSwitches() {
        return slowSwitches;
    }

    public Incidents incidents() {
        return incidents;
    }

    public IncidentLifecycle lifecycle(FindingBuffer findings) {
        return new IncidentLifecycle(incidents, new Subject(id, context, nodeCount), findings);
    }

    public Finding.Context context() {
        return context;
    }

    public Finding.Cost cost(double share, long lostMicros) {
        return new Finding.Cost(Math.max(0, Math.min(1, share)), lostMicros, size(), nodeCount);
    }

    public List<TrainingProcess> processes() {
        return processes;
    }

    public List<TrainingProcess> processes(Predicate<TrainingProcess> which) {
        return processes.stream().filter(which).toList();
    }

    public List<Communicator> communicators() {
        return communicators;
    }

    /** How many processes it has. */
    public int size() {
        return processes.size();
    }

    public int nodeCount() {
        return nodeCount;
    }

    public int count(Liveness liveness) {
        return countByLiveness[liveness.ordinal()];
    }

    public boolean allAre(Liveness liveness) {
        return count(liveness) == size();
    }

    /** Whether any process has left or gone unheard. */
    public boolean hasAbsentees() {
        return count(Liveness.ALIVE) + count(Liveness.NO_LIVENESS_SOURCE) < size();
    }

    public boolean hasEnded() {
        return hangs.phase() != HangState.Phase.RUNNING && hangs.phase() != HangState.Phase.FINISHING;
    }

    public long lastHeard() {
        return lastHeard;
    }

    public long linkMeasuredAt() {
        return linkMeasuredAt;
    }

    /** The longest heartbeat interval of its processes, or 0 while none is known. */
    public long heartbeatInterval() {
        return heartbeatInterval;
    }

    public long heartbeatIntervalOrAssumed(Tick tick) {
        return heartbeatInterval != 0 ? heartbeatInterval : tick.thresholds().assumedInterval;
    }

    /** The length of a training step, or 0 while unknown. */
    public long stepMicros() {
        return stepMicros;
    }

    public boolean hasOperations() {
        return hasOperations;
    }

    public static int countNodes(Collection<TrainingProcess> processes) {
        return (int) processes.stream().map(TrainingProcess::node).distinct().count();
    }
}
