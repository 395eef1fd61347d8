package dev.laggard.capture;

import static dev.laggard.capture.Fixture.SECOND;
import static dev.laggard.capture.Fixture.START;
import static dev.laggard.capture.Fixture.collective;
import static dev.laggard.capture.Fixture.heartbeat;
import static dev.laggard.capture.Fixture.job;
import static dev.laggard.capture.Fixture.latency;
import static dev.laggard.capture.Fixture.lines;
import static dev.laggard.capture.Fixture.read;
import static dev.laggard.capture.Fixture.source;
import static dev.laggard.capture.Fixture.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.laggard.capture.Fixture.Result;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Tally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MergeTest {
    private static final long HOUR = 3_600 * SECOND;
    private static final long JOB_END = START + 41_500_000;

    @TempDir
    Path folder;

    @Test
    void filesThatCoverTheSameTimeAreAllCounted() {
        Result result = read(write(folder, job()));

        assertThat(result.tally()).isEqualTo(new Tally(6 * 40 + 6 * 4 + 3 * 8, 0, 0, 0));
        assertThat(result.reading().files()).isEqualTo(15);
        assertThat(result.reading().notes()).isEmpty();
        assertThat(result.end()).isEqualTo(JOB_END);
    }

    @Test
    void anOperationArrivesTwoSecondsAfterItsEndAndNeverBeforeAnEarlierLine() {
        String text = collective(0, 0, START) + collective(0, 2, START + 2 * SECOND) + collective(0, 1, START + SECOND);

        List<Batch> batches =
                read(write(folder, Map.of("a/latency-1.txt", text))).data();

        assertThat(batches).extracting(Batch::arrival).containsExactly(START + 2_500_000, START + 4_500_000);
        assertThat(batches).extracting(batch -> batch.operations().size()).containsExactly(1, 2);
    }

    @Test
    void aSecondThatSpansSeveralReadsIsOneBatch() {
        String text = lines(6_000, i -> collective(0, i, START + 500_001 + i * 500L));

        List<Batch> batches =
                read(write(folder, Map.of("a/latency-1.txt", text))).data();

        assertThat(text.length() / 3).isGreaterThan(2 * LineScanner.MAX_CHUNK_BYTES);
        assertThat(batches).extracting(batch -> batch.operations().size()).containsExactly(2_000, 2_000, 2_000);
    }

    @Test
    void aShortWorkloadEndsWhileALongOneGoesOn() {
        Path brief = write(folder.resolve("brief"), Map.of("a/latency-1.txt", collective(0, 0, START)));

        List<Batch> batches = read(write(folder.resolve("long"), job()), brief).batches();

        assertThat(batches)
                .filteredOn(Batch::endsWorkload)
                .containsExactly(Batch.endOf("brief", START + 2_500_000), Batch.endOf("long", JOB_END));
    }

    @Test
    void aFileThatGoesOnForAnotherWorkloadEndsTheFirst() {
        String first = source("'workload':'first','host':'a'") + lines(600, i -> heartbeat(0, i, START + i * SECOND));
        String second = source("'workload':'second','host':'a'") + heartbeat(0, 0, START + 610 * SECOND);

        assertThat(read(write(folder, Map.of("a/tap-1.txt", first + second))).batches())
                .filteredOn(Batch::endsWorkload)
                .containsExactly(
                        Batch.endOf("first", START + 599 * SECOND), Batch.endOf("second", START + 610 * SECOND));
    }

    @ParameterizedTest(name = "at line {0}")
    @ValueSource(ints = {0, 1, 20, 39, 40})
    void aTimeInTheFutureDragsNothing(int place) {
        Result result = readWithWildLine(place, START + HOUR);

        assertThat(result.end()).isEqualTo(JOB_END);
        assertThat(arrivalOf(result, 30)).isEqualTo(START + 32_500_000);
        assertThat(result.notes()).contains("latency-100.txt");
    }

    @ParameterizedTest(name = "at line {0}")
    @ValueSource(ints = {0, 1, 40})
    void aTimeInThePastDragsNothing(int place) {
        Result result = readWithWildLine(place, 7);

        assertThat(result.batches().get(0).arrival()).isEqualTo(START);
        assertThat(arrivalOf(result, 30)).isEqualTo(START + 32_500_000);
    }

    private Result readWithWildLine(int place, long ts) {
        List<String> lines = new ArrayList<>(latency(0, START).lines().toList());
        lines.add(place, collective(0, 999, ts).strip());
        Map<String, String> files = job();
        files.put("gpu-a/latency-100.txt", String.join("\n", lines) + "\n");
        return read(write(folder, files));
    }

    private static long arrivalOf(Result result, long seq) {
        return result.data().stream()
                .filter(batch ->
                        batch.source().pid() == 100 && batch.operations().size() > 0)
                .filter(batch -> batch.operations().seqOrPeer(0) == seq)
                .findFirst()
                .orElseThrow()
                .arrival();
    }

    @Test
    void aClockThatJumpsForGoodDoesNotKeepTheWorkloadOpen() {
        Map<String, String> files = job();
        files.put("gpu-a/latency-100.txt", lines(40, i -> collective(0, i, START + i * SECOND + (i < 30 ? 0 : HOUR))));
        files.put("gpu-a/latency-101.txt", lines(40, i -> collective(1, i, START + i * SECOND + (i < 30 ? 0 : HOUR))));

        assertThat(read(write(folder, files)).end()).isEqualTo(JOB_END);
    }

    @Test
    void aLongPauseOfEveryNodeIsReal() {
        Map<String, String> files = new TreeMap<>();
        for (int rank = 0; rank < 2; rank++) {
            files.put(rank + "/latency-1.txt", latency(rank, START) + collective(rank, 40, START + HOUR));
        }

        Result result = read(write(folder, files));

        assertThat(result.end()).isEqualTo(START + HOUR + 2_500_000);
        assertThat(result.notes()).isEmpty();
    }

    @Test
    void progressRisesToOne() {
        List<Double> seen = new ArrayList<>();
        try (Capture capture = Capture.open(List.of(write(folder, job())))) {
            while (capture.next() != null) {
                seen.add(capture.progress());
            }
            assertThat(capture.progress()).isEqualTo(1);
        }
        assertThat(seen).isSorted().startsWith(0.0);
        assertThat(seen.get(seen.size() / 2)).isBetween(0.3, 0.7);
    }

    @Test
    void noFileStaysOpenBetweenBatches() throws IOException {
        Path descriptors = Path.of("/proc/self/fd");
        assumeTrue(Files.isDirectory(descriptors), "needs /proc");
        write(folder, Map.of("a/latency-1.txt", lines(3_000, i -> collective(0, i, START + i * SECOND))));

        try (Capture capture = Capture.open(List.of(folder))) {
            assertThat(capture.next()).isNotNull();
            assertThat(capture.reading().lines()).as("read ahead").isLessThan(1_000);
            try (Stream<Path> open = Files.list(descriptors)) {
                assertThat(open.map(PathNames::real)).noneMatch(file -> file.startsWith(PathNames.real(folder)));
            }
        }
    }

    /** {@link Promises} holds the assertions that matter here. */
    @Test
    void anyTimesKeepTheOrderAndTheCount() {
        long[] strides = {0, SECOND, SECOND, 4 * SECOND, 40 * SECOND, HOUR, -HOUR, -3 * SECOND};
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            List<Path> paths = List.of(folder.resolve(seed + "/x"), folder.resolve(seed + "/y"));
            int written = 0;
            for (int rank = 0; rank < 8; rank++) {
                StringBuilder text = new StringBuilder();
                long ts = START;
                // The first lines rise, so that the file is read as it stands.
                for (int i = 0, count = 1 + random.nextInt(12); i < count; i++, written++) {
                    ts += strides[i < 8 ? 1 + random.nextInt(5) : random.nextInt(strides.length)];
                    text.append(collective(rank, i, ts));
                }
                write(paths.get(rank % 2), Map.of(rank / 3 + "/latency-" + rank + ".txt", text.toString()));
            }
            assertThat(read(paths.toArray(Path[]::new)).tally().used())
                    .as("seed " + seed)
                    .isEqualTo(written);
        }
    }
}
