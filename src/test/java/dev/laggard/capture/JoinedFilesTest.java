package dev.laggard.capture;

import static dev.laggard.capture.Fixture.SECOND;
import static dev.laggard.capture.Fixture.SECONDS;
import static dev.laggard.capture.Fixture.START;
import static dev.laggard.capture.Fixture.collective;
import static dev.laggard.capture.Fixture.job;
import static dev.laggard.capture.Fixture.latency;
import static dev.laggard.capture.Fixture.lines;
import static dev.laggard.capture.Fixture.read;
import static dev.laggard.capture.Fixture.source;
import static dev.laggard.capture.Fixture.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laggard.capture.Fixture.Result;
import dev.laggard.settings.UserException;
import dev.laggard.telemetry.Batch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One file that holds the lines of several processes. */
class JoinedFilesTest {
    private static final int RANKS = 3;

    @TempDir
    Path folder;

    private Result readJoined(String text) {
        return read(write(folder.resolve("job.jsonl"), text.getBytes(UTF_8)));
    }

    private Result readApart(int seconds) {
        Map<String, String> files = new TreeMap<>();
        for (int each = 0; each < RANKS; each++) {
            int rank = each;
            files.put("vm" + rank + "/latency-7.txt", lines(seconds, i -> collective(rank, i, START + i * SECOND)));
        }
        return read(write(folder.resolve("job"), files));
    }

    private static String interleaved(int seconds, BiFunction<Integer, String, String> dress) {
        return lines(
                seconds * RANKS,
                i -> dress.apply(i % RANKS, collective(i % RANKS, i / RANKS, START + i / RANKS * SECOND)));
    }

    @Test
    void filesJoinedUnderSourceLinesAreMergedAgain() {
        Map<String, String> files = job();
        files.replaceAll((name, text) -> {
            long pid =
                    CaptureFileName.of(Path.of(name).getFileName().toString()).pid();
            return source("'instance_id':'" + name.substring(0, 5) + "'" + (pid < 0 ? "" : ",'pid':" + pid)) + text;
        });

        Result joined = readJoined(String.join("", files.values()));

        Result apart = read(write(folder.resolve("job"), job()));
        assertThat(joined.telemetry()).isEqualTo(apart.telemetry());
        assertThat(joined.reading().files()).isEqualTo(1);
    }

    @Test
    void recordsThatCarryTheirOwnIdentityMayBeInterleaved() {
        String text = interleaved(
                SECONDS, (rank, line) -> "{\"instance_id\":\"vm" + rank + "\",\"pid\":7," + line.substring(1));

        assertThat(readJoined(text).batches()).isEqualTo(readApart(SECONDS).batches());
    }

    @Test
    void aLogsExplorerDownloadIsTurnedOldestFirst() {
        int seconds = 400;
        String entries = interleaved(
                seconds,
                (rank, line) -> "{\"jsonPayload\":" + line.strip() + ",\"resource\":{\"labels\":{\"instance_id\":\"vm"
                        + rank + "\"}},\"labels\":{\"agent.googleapis.com/log_file_path\":\"/x/latency-7.txt\"}}\n");
        List<String> newestFirst = new ArrayList<>(entries.lines().toList());
        Collections.reverse(newestFirst);

        Result result = readJoined(TextFormsTest.pretty(TextFormsTest.array(String.join("\n", newestFirst), ",")));

        assertThat(entries.length()).isGreaterThan(2 * LineScanner.MAX_CHUNK_BYTES);
        assertThat(result.batches()).isEqualTo(readApart(seconds).batches());
    }

    @Test
    void srunsLabelsTellProcessesApartWhateverTheFileIsCalled() {
        Path file = folder.resolve("slurm-4711.out");
        write(file, interleaved(SECONDS, (rank, line) -> rank + ": " + line).getBytes(UTF_8));

        assertThat(read(file).processes()).containsExactly("task-0:-1", "task-1:-1", "task-2:-1");
    }

    @Test
    void filesJoinedWithNoNamesAreNumbered() {
        byte[] input = lines(RANKS, rank -> latency(rank, START)).getBytes(UTF_8);

        Result result = Fixture.readStandardInput(input, folder);

        assertThat(result.processes()).containsExactly("process-1:-1", "process-2:-1", "process-3:-1");
        assertThat(result.data().stream().map(Batch::operations))
                .containsExactlyElementsOf(readApart(SECONDS).data().stream()
                        .map(Batch::operations)
                        .toList());
        assertThat(result.notes()).contains("numbered in the order of their lines: standard input");
    }

    @Test
    void oneProcesssLinesSortedByEnqueueAreOneRun() {
        String reclaimed = "\"reclaimed\":true,\"timeout_dur\":10000000,\"ph\"";
        String text = lines(
                400, i -> collective(0, i, START + i * SECOND).replace("\"ph\"", i % 2 == 0 ? reclaimed : "\"ph\""));

        Result result = readJoined(source("'host':'a','pid':1") + text);

        assertThat(result.tally().used()).isEqualTo(401);
        assertThat(result.notes()).isEmpty();
    }

    @Test
    void interleavedLinesWithNoNamesAreRefused() {
        assertThatThrownBy(() -> readJoined(interleaved(SECONDS, (rank, line) -> line)))
                .isInstanceOf(UserException.class)
                .hasMessageContainingAll("job.jsonl", "cannot tell whose lines these are", "SOURCE line");
    }

    @Test
    void anotherRanksLinesAreNotLaidToTheLastSourceLine() {
        String text = source("'host':'innocent','pid':1") + latency(0, START) + latency(1, START);

        assertThatThrownBy(() -> readJoined(text))
                .isInstanceOf(UserException.class)
                .hasMessageContainingAll("job.jsonl, line 42", "more than one rank under one name");
    }

    @Test
    void aRejectedLineKeepsItsNumber() {
        String text = source("'host':'a','pid':1") + latency(0, START) + source("'host':'b','pid':1") + "{oops}\n";

        assertThat(readJoined(text + latency(1, START)).reading().rejections())
                .extracting(Capture.Rejection::line)
                .containsExactly(43L);
    }
}
