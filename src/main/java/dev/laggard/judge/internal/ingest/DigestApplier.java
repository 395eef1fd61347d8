package dev.laggard.judge.internal.ingest;

import dev.laggard.judge.internal.model.CommunicatorRank;
import dev.laggard.judge.internal.model.HeartbeatTimer;
import dev.laggard.judge.internal.model.Liveness;
import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.PipelineStages;
import dev.laggard.judge.internal.model.Roster;
import dev.laggard.judge.internal.model.Tick;
import dev.laggard.judge.internal.model.TrainingProcess;
import dev.laggard.telemetry.Announcement;
import dev.laggard.telemetry.Hardware;
import dev.laggard.telemetry.Heartbeat;
import dev.laggard.telemetry.JobState;
import dev.laggard.telemetry.Link;
import dev.laggard.telemetry.Pause;
import dev.laggard.telemetry.Pulse;
import dev.laggard.telemetry.Signal;
import dev.laggard.telemetry.Source;
import dev.laggard.telemetry.Summary;
import dev.laggard.telemetry.internal.SignalHandler;
import dev.laggard.track.Digest;
import dev.laggard.track.Limits;
import dev.laggard.track.ProcessDigest;
import dev.laggard.track.Usage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Applies one second's digests to the roster. It records what was said and judges nothing. */
public final class DigestApplier {
    private final Roster roster;
    private final Tick tick;
    private final long now;
    private boolean overflowed;

    public DigestApplier(Roster roster, Tick tick) {
        this.roster = roster;
        this.tick = tick;
        this.now = tick.now();
    }

    /** Says whether all of it found room within the limits. */
    public boolean apply(Digest digest) {
        if (digest.processes().isEmpty()) {
            return true;
        }
        Node node = roster.node(digest.instance());
        node = node != null ? node : roster.addNode(digest.instance(), tick.thresholds());
        if (node == null) {
            return false;
        }
        overflowed = false;
        node.onDigest(now);
        List<Runnable> pulses = new ArrayList<>();
        for (ProcessDigest said : digest.processes()) {
            if (said.clockOffset() != ProcessDigest.UNKNOWN_OFFSET) {
                node.clock().observeOffset(said.clockOffset(), now);
            }
        }
        for (ProcessDigest said : digest.processes()) {
            if (said.description() != null) {
                node.describe(said.description());
            }
            TrainingProcess process = said.pid() == Source.NO_PID ? null : process(node, digest.workload(), said);
            new Applier(node, digest.workload(), said, process, pulses).apply();
        }
        // Pulses and the scheduler's word last, so that they find the processes that were new in this second.
        pulses.forEach(Runnable::run);
        return !overflowed;
    }

    private @Nullable TrainingProcess process(Node node, String workload, ProcessDigest said) {
        TrainingProcess process = node.process(said.scope(), said.pid());
        if (process == null || (hasEnded(process) && startsAfresh(process, said))) {
            process = add(node, workload, said.scope(), said.pid());
        }
        return process;
    }

    private @Nullable TrainingProcess add(Node node, String workload, String scope, long pid) {
        Source bare = new Source(workload, node.instance(), "", scope, pid, Map.of(), Map.of());
        TrainingProcess process = roster.addProcess(node, bare, tick.thresholds());
        overflowed |= process == null;
        return process;
    }

    private boolean hasEnded(TrainingProcess process) {
        if (process.droppedAt() != 0 || process.hasClosedAll()) {
            return true;
        }
        HeartbeatTimer heartbeats = process.heartbeats();
        long silence = now - Math.max(heartbeats.arrivedAt(), process.lastOperations());
        long timeout = Liveness.silenceTimeout(heartbeats.interval(), tick);
        if (heartbeats.interval() == 0 || silence <= timeout) {
            return false;
        }
        // Where its job has gone on, only its telemetry was lost, and its communicators may have been rebuilt since.
        return roster.jobs().stream()
                .noneMatch(job -> process.isIn(job) && job.progress().lowerBound() > now - silence + timeout);
    }

    /** Whether the digest is of a new process with an old pid, as in a restarted container. */
    private static boolean startsAfresh(TrainingProcess process, ProcessDigest said) {
        Set<Long> comms = new HashSet<>();
        said.usages().forEach(usage -> comms.add(usage.comm()));
        for (Signal signal : said.signals()) {
            if (signal instanceof Heartbeat heartbeat) {
                heartbeat.active().forEach(active -> comms.add(active.comm()));
            } else if (signal instanceof Announcement) {
                return true;
            }
        }
        return !comms.isEmpty() && comms.stream().allMatch(comm -> process.membership(comm) == null);
    }

    private @Nullable CommunicatorRank membership(TrainingProcess process, long comm, int rank) {
        CommunicatorRank member = process.membership(comm);
        if (member == null && rank != Heartbeat.NO_RANK) {
            member = roster.join(process, comm, rank, tick.thresholds());
            overflowed |= member == null;
        }
        return member;
    }

    /** Applies what one process said, or one scope's lines about the node. */
    private final class Applier implements SignalHandler<RuntimeException> {
        private final Node node;
        private final String workload;
        private final ProcessDigest said;
        /** Null for lines about the node, and past the limit. */
        private final @Nullable TrainingProcess process;

        private final List<Runnable> pulses;

        Applier(
                Node node,
                String workload,
                ProcessDigest said,
                @Nullable TrainingProcess process,
                List<Runnable> pulses) {
            this.node = node;
            this.workload = workload;
            this.said = said;
            this.process = process;
            this.pulses = pulses;
        }

        void apply() {
            if (process != null) {
                applyDescription(process);
            }
            said.signals().forEach(this::handle);
            if (process != null) {
                applyOperations(process);
            }
        }

        private void applyDescription(TrainingProcess known) {
            known.onDigest(now);
            if (said.description() != null) {
                known.describe(said.description());
            }
            for (Usage usage : said.usages()) {
                CommunicatorRank member = unlessLeft(known, usage.comm(), usage.rank());
                if (member != null && member.setUsage(usage, now)) {
                    roster.reshape();
                }
            }
            if (!said.usages().isEmpty() && PipelineStages.stageOf(known) != known.stage()) {
                roster.reshape();
            }
        }

        private @Nullable CommunicatorRank unlessLeft(TrainingProcess known, long comm, int rank) {
            return known.closedCommunicators().contains(comm) ? known.membership(comm) : membership(known, comm, rank);
        }

        private void applyOperations(TrainingProcess known) {
            if (said.activity() != null) {
                known.onActivity(said.activity(), now);
                known.onTimings(said.timings(), now);
            }
        }

        @Override
        public void onHeartbeat(Heartbeat heartbeat) {
            if (process == null) {
                return;
            }
            long previousBeat = process.heartbeats().sentAt();
            process.onHeartbeat(heartbeat, now);
            for (Heartbeat.Active active : heartbeat.active()) {
                CommunicatorRank member = membership(process, active.comm(), active.rank());
                if (member != null) {
                    process.onCounters(member, active, previousBeat, now);
                }
            }
            for (Heartbeat.Closed closed : heartbeat.closed()) {
                CommunicatorRank member = process.membership(closed.comm());
                if (member != null) {
                    member.close();
                }
            }
        }

        @Override
        public void onLink(Link link) {
            CommunicatorRank sender = process == null ? null : unlessLeft(process, link.comm(), link.rank());
            if (sender != null && link.steps() > 0 && link.wireMicros() > 0) {
                sender.process().onLink(sender, link, now);
                CommunicatorRank receiver = sender.communicator().member(link.peer());
                // Without bytes, the wire time would make the level look slow.
                if (link.bytes() > 0) {
                    node.countTraffic(link, receiver == null ? null : receiver.node());
                }
            }
        }

        @Override
        public void onAnnouncement(Announcement announcement) {
            if (process != null) {
                process.onAnnouncement(now);
            }
        }

        @Override
        public void onPulse(Pulse pulse) {
            pulses.add(() -> applyPulse(pulse));
        }

        private void applyPulse(Pulse pulse) {
            node.clock().observe(pulse.ts(), now);
            if (!pulse.seesProcesses()) {
                return;
            }
            Set<Long> pids = new HashSet<>(pulse.pids());
            Set<Long> unknown = new TreeSet<>(pids);
            for (TrainingProcess each : inScope()) {
                each.onPulse(pulse.ts(), pids.contains(each.source().pid()), now);
                unknown.remove(each.source().pid());
            }
            // A process that dies before its first heartbeat may never say anything itself.
            for (long pid : unknown) {
                boolean room = node.processes().size() < Limits.PROCESSES_PER_NODE;
                TrainingProcess added = room ? add(node, workload, said.scope(), pid) : null;
                if (added != null) {
                    added.onDigest(now);
                    added.onPulse(pulse.ts(), true, now);
                }
            }
        }

        private List<TrainingProcess> inScope() {
            return node.processes().stream()
                    .filter(each -> said.scope().isEmpty()
                            || said.scope().equals(each.source().scope()))
                    .toList();
        }

        @Override
        public void onHardware(Hardware hardware) {
            node.gpus().add(hardware, tick);
            node.nics().set(hardware.nics(), hardware.ts(), now);
        }

        @Override
        public void onJobState(JobState state) {
            pulses.add(() -> inScope().forEach(each -> each.onJobState(state.state(), now)));
        }

        @Override
        public void onSummary(Summary summary) {
            throw new IllegalArgumentException("Track turns summaries into activity and timings");
        }

        @Override
        public void onPause(Pause pause) {
            node.declarePause(said.scope(), now + Math.min(pause.durMicros(), tick.thresholds().maxPause));
        }
    }
}
