package dev.laggard.job.live;

import static dev.laggard.job.live.IncidentRecording.SAVED;
import static dev.laggard.job.live.IncidentRecording.second;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laggard.release.Releases;
import dev.laggard.transport.kafka.TestKafka;
import dev.laggard.verdict.Topic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Restores each release's {@link IncidentRecording} once, and checks what each piece of its state then leads to. */
class StoredIncidentsIT {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The measure of a straggler's cost may change between releases, by this percentage of the total at most. */
    private static final int COST_TOLERANCE = 25;

    private static final Map<Path, List<Seen>> RESTORED = new HashMap<>();

    @BeforeAll
    static void restore(@TempDir Path state) throws IOException {
        Optional<Path> fresh = Releases.folderToRecord(IncidentRecording.PART);
        if (fresh.isPresent()) {
            new IncidentRecording(fresh.get()).record(state.resolve("recording"));
        }
        for (Path release : Releases.folders()) {
            IncidentRecording stored = recording(release);
            if (!fresh.equals(Optional.of(stored.folder()))) {
                TestKafka.broker().createTopic(stored.topic(), IncidentRecording.PARTITIONS, Map.of());
                stored.before().and(stored.after()).send(stored.topic());
            }
            String out = TestKafka.plainTopic(1);
            String options = "flink: {parallelism.default: 2, execution.state-recovery.path: '%s'}"
                    .formatted(stored.savepoint());
            try (var job = Jobs.replay(state.resolve(release.getFileName()), stored.topic(), out, options)) {
                RESTORED.put(release, Jobs.until(() -> Jobs.entries(out), IncidentRecording::isComplete));
            }
        }
    }

    @ParameterizedTest
    @MethodSource(Releases.EACH)
    void anOpenHangGoesOnAndClears(Path release) throws IOException {
        assertThat(carriedOver(release, "stalled", 270).get(0).reason()).isEqualTo("StalledRankIssue");
    }

    @ParameterizedTest
    @MethodSource(Releases.EACH)
    void aStragglerGoesOnAndItsStoredSymptomsStillAdviseADrain(Path release) throws IOException {
        assertThat(carriedOver(release, "hot", 280)).allSatisfy(entry -> {
            assertThat(field(entry, "/nodes/0/cause").asText()).isEqualTo("COMPUTE");
            assertThat(field(entry, "/nodes/0/action").asText()).isEqualTo("DRAIN");
        });
    }

    @ParameterizedTest
    @MethodSource(Releases.EACH)
    void aSlowLinkGoesOnAndClears(Path release) throws IOException {
        assertThat(carriedOver(release, "link", 280)).allSatisfy(entry -> {
            assertThat(field(entry, "/nodes/0/cause").asText()).isEqualTo("NETWORK");
            assertThat(field(entry, "/nodes/0/action").asText()).isEqualTo("DRAIN");
        });
    }

    @ParameterizedTest
    @MethodSource(Releases.EACH)
    void storedSymptomsAdviseADrainForALaterHang(Path release) throws IOException {
        Seen opened = faults(RESTORED.get(release), "memory-error").get(0);

        assertThat(opened.what()).isEqualTo("StalledRankIssue OPEN");
        assertThat(opened.nodes())
                .hasSize(1)
                .isEqualTo(faults(recording(release).entries(), "memory-error")
                        .get(0)
                        .nodes());
        assertThat(field(opened, "/nodes/0/action").asText()).isEqualTo("DRAIN");
        assertThat(recording(release).after().items())
                .noneMatch(item -> item.body().contains("HARDWARE"));
    }

    @ParameterizedTest
    @MethodSource(Releases.EACH)
    void aRememberedPauseIsNotReportedAgain(Path release) throws IOException {
        assertThat(faults(recording(release).entries(), "paused"))
                .as("the first pause, which was as long")
                .map(Seen::what)
                .startsWith("StalledRankIssue OPEN");
        assertThat(faults(RESTORED.get(release), "paused")).isEmpty();
    }

    @ParameterizedTest
    @MethodSource(Releases.EACH)
    void aStoredOutageHoldsOffAHang(Path release) throws IOException {
        IncidentRecording stored = recording(release);
        List<Seen> unaware = stored.before()
                .and(stored.after())
                .where(item -> item.body().contains("held-off"))
                .entries();

        assertThat(faults(unaware, "held-off").get(0))
                .as("the verdict of a detector that is told of no outage")
                .satisfies(entry -> assertThat(entry.what()).isEqualTo("StalledRankIssue OPEN"))
                .satisfies(entry -> assertThat(entry.time()).isAfter(SAVED));
        assertThat(faults(RESTORED.get(release), "held-off")).isEmpty();
        assertThat(faults(RESTORED.get(release), "cut-off")).isEmpty();
    }

    /**
     * Checks that the workload's one incident keeps its id, start, nodes and cost, and clears only once its fault has
     * ended. Returns its entries from the restore until then.
     */
    private static List<Seen> carriedOver(Path release, String workload, int faultEnds) throws IOException {
        List<Seen> original = faults(recording(release).entries(), workload);
        Seen saved = last(
                original.stream().filter(entry -> entry.time().isBefore(SAVED)).toList());
        List<Seen> restored = faults(RESTORED.get(release), workload);
        Seen cleared = last(restored);
        List<Seen> ongoing = restored.subList(0, restored.size() - 1);

        assertThat(restored).allSatisfy(entry -> {
            assertThat(entry.incident()).isEqualTo(saved.incident());
            assertThat(field(entry, "/incident/start")).isEqualTo(field(saved, "/incident/start"));
            assertThat(lostSeconds(entry)).isGreaterThanOrEqualTo(lostSeconds(saved));
        });
        assertThat(ongoing).isNotEmpty().allSatisfy(entry -> {
            assertThat(entry.what()).isEqualTo(saved.reason() + " ONGOING");
            assertThat(entry.nodes()).hasSize(1).isEqualTo(saved.nodes());
        });
        assertThat(cleared.state()).isEqualTo("CLEARED");
        assertThat(cleared.time()).isAfter(second(faultEnds));
        assertThat(lostSeconds(saved)).isPositive();
        assertThat(lostSeconds(cleared)).isCloseTo(lostSeconds(last(original)), withinPercentage(COST_TOLERANCE));
        return ongoing;
    }

    /** A workload's entries about hang and straggler incidents. */
    private static List<Seen> faults(List<Seen> entries, String workload) {
        return entries.stream()
                .filter(entry ->
                        entry.workload().equals(workload) && !entry.incident().isEmpty())
                .filter(entry -> entry.topic() == Topic.HANG || entry.topic() == Topic.STRAGGLER)
                .toList();
    }

    private static Seen last(List<Seen> entries) {
        assertThat(entries).isNotEmpty();
        return entries.get(entries.size() - 1);
    }

    private static double lostSeconds(Seen entry) {
        return field(entry, "/cost/lostSeconds").asDouble();
    }

    private static JsonNode field(Seen entry, String pointer) {
        try {
            return JSON.readTree(entry.json()).findParent("incident").requiredAt(pointer);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static IncidentRecording recording(Path release) {
        return new IncidentRecording(release.resolve(IncidentRecording.PART));
    }
}
