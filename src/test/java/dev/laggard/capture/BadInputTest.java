package dev.laggard.capture;

import static dev.laggard.capture.Fixture.START;
import static dev.laggard.capture.Fixture.collective;
import static dev.laggard.capture.Fixture.job;
import static dev.laggard.capture.Fixture.latency;
import static dev.laggard.capture.Fixture.read;
import static dev.laggard.capture.Fixture.source;
import static dev.laggard.capture.Fixture.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laggard.capture.Fixture.Result;
import dev.laggard.decode.Limits;
import dev.laggard.settings.UserException;
import dev.laggard.telemetry.Batch;
import dev.laggard.telemetry.Tally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BadInputTest {
    private static final String LINE = collective(0, 0, START);

    @TempDir
    Path folder;

    private Result readLatency(String text) {
        return read(write(folder, Map.of("a/latency-1.txt", text)));
    }

    @Test
    void aBadLineIsReportedWithFileLineAndCauseAndTheRestIsRead() {
        Result result = readLatency(LINE + "\n" + LINE.replace("\"rank\":0", "\"rank\":\"x\"") + LINE + LINE);

        assertThat(result.tally()).isEqualTo(new Tally(3, 0, 0, 1));
        String described = result.reading().rejections().get(0).describe();
        assertThat(described)
                .startsWith(folder.resolve("a/latency-1.txt") + ", line 3: ")
                .contains("rank");
        assertThat(result.data()).extracting(Batch::rejection).containsExactly(described);
    }

    @Test
    void everyBadLineIsCountedThoughFewAreKept() {
        Result result = readLatency(LINE + LINE + "garbage\n".repeat(500));

        assertThat(result.tally().rejected()).isEqualTo(500);
        assertThat(result.reading().rejections()).hasSize(20);
    }

    @Test
    void aFileOfNothingButGarbageIsCountedIfItsNamePromisedTelemetry() {
        write(folder, Map.of("b/latency-2.txt", "garbage\n".repeat(3)));

        assertThat(readLatency(LINE).tally()).isEqualTo(new Tally(1, 0, 0, 3));
    }

    @Test
    void aHalfWrittenLineIsOrdinaryOnlyAtTheEnd() {
        String half = LINE.substring(0, 38);

        assertThat(readLatency(LINE + half).tally()).isEqualTo(new Tally(1, 1, 0, 0));
        assertThat(readLatency(LINE + half + "\n" + LINE).tally()).isEqualTo(new Tally(2, 0, 0, 1));
        assertThat(readLatency(LINE + "{\"cat\":\"COLL\"}").tally()).isEqualTo(new Tally(1, 0, 0, 1));
    }

    @Test
    void aLongLineIsReadAndAnOverlongOneIsRejectedOnce() {
        String padded = LINE.replace("ring", "r".repeat(3 * LineScanner.MAX_CHUNK_BYTES));
        String overlong = LINE.replace("ring", "r".repeat(2 * Limits.LINE_BYTES));

        Result result = readLatency(padded + padded + overlong + "{oops}\n" + LINE);

        assertThat(result.tally()).isEqualTo(new Tally(3, 0, 0, 2));
        assertThat(result.reading().rejections())
                .extracting(Capture.Rejection::line)
                .containsExactly(3L, 4L);
        assertThat(result.reading().rejections().get(0).cause()).contains("longer than");
    }

    @Test
    void unrelatedFilesAndCommasSummaryChangeNothing() throws IOException {
        Result clean = read(write(folder.resolve("clean/job"), job()));
        Path path = write(folder.resolve("job"), job());
        String summary = TextFormsTest.pretty("{\"entries\":[{\"message_sizes\":[]}],\"name\":\"collective_counts\"}");
        write(path, Map.of("gpu-a/summary-100.txt", summary, "README.md", "# Notes\n", "gpu-b/empty", ""));
        write(path, Map.of("config.json", "{\n \"layers\": [{\"cat\": 1}]\n}", "gpu-a/._node.txt", "\0\5\26\7\0"));
        write(path.resolve("gpu-c/model.bin"), new byte[4_096]);
        Files.createSymbolicLink(path.resolve("gpu-a/loop"), path);

        Result result = read(path);

        assertThat(result.batches()).isEqualTo(clean.batches());
        assertThat(result.notes()).contains("CoMMA's summary", "not telemetry");
    }

    @Test
    void aMissingPathIsNamed() {
        assertThatThrownBy(() -> read(write(folder.resolve("good"), job()), folder.resolve("typo")))
                .isInstanceOf(UserException.class)
                .hasMessage("cannot read " + folder.resolve("typo") + ": no such file or folder");
    }

    @Test
    void aPathWithNoTelemetrySaysWhatWasExpectedAndWhatWasThere() {
        write(
                folder,
                Map.of(
                        "a/latency-1.txt", "",
                        "a/latency-2.txt", "ts,dur\n",
                        "a/tap-1.txt", source("'host':'a','pid':1"),
                        "notes.txt", "hello\n"));

        assertThatThrownBy(() -> read(folder))
                .isInstanceOf(UserException.class)
                .hasMessageContainingAll(
                        folder + " holds no usable telemetry",
                        "INSTANCE/latency-PID.txt",
                        "until 8 KiB",
                        "latency-2.txt (line 1: not a JSON object",
                        "No operation, heartbeat or pulse",
                        "notes.txt");
    }

    @Test
    void aFileThatShrinksWhileItIsReadEndsThere() {
        Path file = folder.resolve("a/latency-1.txt");
        write(
                file,
                Fixture.lines(3_000, i -> collective(0, i, START + i * Fixture.SECOND))
                        .getBytes(UTF_8));
        Capture capture = Capture.open(List.of(folder));
        write(file, new byte[0]);

        assertThat(Fixture.drain(capture).tally().used()).isBetween(1L, 2_999L);
    }

    @Test
    void noDamageToAFileEscapesAsAnotherException() {
        String lines = latency(0, START);
        List<String> forms = List.of(lines, TextFormsTest.pretty(TextFormsTest.array(lines, ",")));
        int readable = 0;
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            byte[] bytes = forms.get(seed % 2).getBytes(UTF_8);
            for (int i = random.nextInt(30); i >= 0; i--) {
                bytes[random.nextInt(bytes.length)] = (byte) "{}[]\"\\\n\0 ,:19".charAt(random.nextInt(13));
            }
            try {
                read(write(folder.resolve(seed % 4 < 2 ? "latency-1.txt" : "dump"), bytes));
                readable++;
            } catch (UserException refused) {
                assertThat(refused).hasMessageContaining(folder.toString());
            }
        }
        assertThat(readable).isGreaterThan(150);
    }
}
