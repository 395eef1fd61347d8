package dev.laggard.transport.google;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.util.Timestamps;
import com.google.pubsub.v1.PubsubMessage;
import dev.laggard.decode.Message;
import dev.laggard.decode.MessageDecoder;
import dev.laggard.judge.Detector;
import dev.laggard.settings.WorkloadSettings;
import dev.laggard.simulate.AgentMessage;
import dev.laggard.simulate.Fault;
import dev.laggard.simulate.Scenario;
import dev.laggard.simulate.Simulation;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The detector behind the source's clock, at its default settings. Pulls fail from 100 s to 300 s. The backlog then comes
 * in no order over 20 s, overtaken by new messages, with a tenth of what was delivered before coming again.
 */
class UnorderedBacklogTest {
    private static final int DOWN = 100;
    private static final int UP = 300;
    private static final int END = 520;

    private long sortBytes = 128 << 20;

    private record Delivery(AgentMessage message, long time) {}

    private static Scenario job(long seed) {
        return Scenario.ddp(4).gpusPerNode(2).seed(seed).seconds(END);
    }

    private static List<Delivery> deliveries(Simulation simulation, Random random) {
        List<Delivery> deliveries = new ArrayList<>();
        for (AgentMessage message : simulation.messages()) {
            boolean heldUp = message.arrival() >= simulation.micros(DOWN) && message.arrival() < simulation.micros(UP);
            if (!heldUp) {
                deliveries.add(new Delivery(message, message.arrival()));
            }
            if (heldUp || (message.arrival() < simulation.micros(DOWN) && random.nextInt(10) == 0)) {
                deliveries.add(new Delivery(message, simulation.micros(UP + 20 * random.nextDouble())));
            }
        }
        deliveries.sort(Comparator.comparingLong(Delivery::time));
        return deliveries;
    }

    /** Those that would make somebody act, other than the outage itself. */
    private List<Finding> alarms(Simulation simulation, long seed) {
        List<Finding> findings = new ArrayList<>();
        Detector detector = new Detector(WorkloadSettings.DEFAULTS, findings::add, status -> {});
        MessageDecoder decoder = new MessageDecoder();
        long start = simulation.startMicros();
        ReceiptClock clock = new ReceiptClock("s", 10 * SECOND, 40 * SECOND, start, start);
        List<Delivery> deliveries = deliveries(simulation, new Random(seed));
        BacklogSorter sorter = new BacklogSorter(80 * SECOND, sortBytes);
        int next = 0;
        for (long now = start; now < simulation.micros(END); now += SECOND / 4) {
            clock.read(now);
            if (now < simulation.micros(DOWN) || now >= simulation.micros(UP)) {
                clock.answered();
                for (; next < deliveries.size() && deliveries.get(next).time() <= now; next++) {
                    clock.published(deliveries.get(next).message().arrival());
                    sorter.add(published(deliveries.get(next).message()), now);
                }
            }
            clock.advance().ifPresent(detector::accept);
            for (BacklogSorter.Taken taken : sorter.take(now, clock.isBlind())) {
                Message message = new Message(taken.message().getData().toByteArray(), Map.of(), taken.arrival(), "");
                decoder.decode(message, detector::accept, letter -> {});
            }
            detector.advanceTo(clock.watermarkMillis() * 1_000);
        }
        assertThat(findings).extracting(Finding::kind).contains(Kind.PIPELINE_OUTAGE);
        return findings.stream()
                .filter(finding -> finding.action() != Action.NONE && finding.kind() != Kind.PIPELINE_OUTAGE)
                .toList();
    }

    private static PubsubMessage published(AgentMessage message) {
        return PubsubMessage.newBuilder()
                .setData(ByteString.copyFrom(message.body()))
                .setPublishTime(Timestamps.fromMicros(message.arrival()))
                .build();
    }

    private List<String> summary(Simulation simulation, long seed) {
        return alarms(simulation, seed).stream()
                .map(finding -> finding.kind() + " "
                        + finding.nodes().stream().map(Suspect::instance).toList())
                .distinct()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void aHealthyJobStaysHealthy(long seed) {
        assertThat(summary(job(seed).build(), seed)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void aJobThatEndedCleanlyInTheBacklogIsNotBroughtBackToDie(long seed) {
        assertThat(summary(job(seed).with(Fault.finish().at(250)).build(), seed))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void aStallInTheBacklogIsStillFound(long seed) {
        Simulation simulation = job(seed).with(Fault.stall(5).at(200)).build();
        assertThat(summary(simulation, seed)).containsExactly("STALLED_RANK [" + simulation.instance(2) + "]");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void aStragglerIsFoundAndNobodyElse(long seed) {
        Simulation simulation = job(seed).with(Fault.slowGpu(5, 1.3).at(200)).build();
        assertThat(summary(simulation, seed)).containsExactly("STRAGGLERS [" + simulation.instance(2) + "]");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void aCrashInTheBacklogIsStillFound(long seed) {
        Simulation simulation = job(seed).with(Fault.crash(5).at(200)).build();
        assertThat(summary(simulation, seed)).containsExactly("MISSING_HEARTBEAT [" + simulation.instance(2) + "]");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aBacklogTooLargeToSortBlamesNoInnocentNode(long seed) {
        sortBytes = 0;
        aHealthyJobStaysHealthy(seed);
        aJobThatEndedCleanlyInTheBacklogIsNotBroughtBackToDie(seed);
        aStallInTheBacklogIsStillFound(seed);
        // A rank that is only late is named if the job slowed just when it did, which a shuffled backlog can hide.
        Simulation slow = job(seed).with(Fault.slowGpu(5, 1.3).at(200)).build();
        assertThat(summary(slow, seed))
                .isNotEmpty()
                .isSubsetOf("STRAGGLERS [" + slow.instance(2) + "]", "JOB_SLOWDOWN []");
        Simulation simulation = job(seed).with(Fault.crash(5).at(200)).build();
        assertThat(summary(simulation, seed))
                .isNotEmpty()
                .isSubsetOf("MISSING_HEARTBEAT [" + simulation.instance(2) + "]", "STALLED_RANK []");
    }
}
