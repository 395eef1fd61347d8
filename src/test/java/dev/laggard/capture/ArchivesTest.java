package dev.laggard.capture;

import static dev.laggard.capture.Fixture.START;
import static dev.laggard.capture.Fixture.job;
import static dev.laggard.capture.Fixture.latency;
import static dev.laggard.capture.Fixture.read;
import static dev.laggard.capture.Fixture.renamed;
import static dev.laggard.capture.Fixture.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.google.common.primitives.Bytes;
import dev.laggard.capture.Fixture.Result;
import dev.laggard.settings.UserException;
import dev.laggard.telemetry.Batch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZOutputStream;

class ArchivesTest {
    private static final int XZ_DICTIONARY_BYTES = 1 << 16;

    @TempDir
    Path folder;

    @TempDir
    Path scratch;

    private List<Batch> clean;

    @BeforeEach
    void readTheCleanCapture() {
        clean = read(write(folder.resolve("clean/job"), job())).batches();
    }

    @ParameterizedTest
    @CsvSource({
        "job.tar, job/",
        "job.tar.gz, ./",
        "job.tgz, home/me/job/",
        "job.tar.zst, ''",
        "job.tar.xz, job/",
        "job.txz, ./",
        "job.zip, job/"
    })
    void anArchiveGivesTheBatchesOfItsFolder(String name, String prefix) throws IOException {
        Path archive = write(folder.resolve(name), pack(name, renamed(job(), entry -> prefix + entry)));

        assertThat(read(archive).batches()).isEqualTo(clean);
    }

    @Test
    void anArchiveOfAFlatFolderIsFlat() throws IOException {
        Map<String, String> files =
                Map.of("job/latency-1.txt", latency(0, START), "job/latency-2.txt", latency(1, START));

        assertThat(read(write(folder.resolve("job.zip"), zip(files))).processes())
                .containsExactly("pid-1:1", "pid-2:2");
    }

    @Test
    void eachFileMayBeCompressedInItsOwnWayBesideItsOriginal() throws IOException {
        Path path = folder.resolve("job");
        for (Map.Entry<String, String> file : job().entrySet()) {
            byte[] plain = file.getValue().getBytes(UTF_8);
            boolean gzip = file.getKey().contains("latency");
            write(path.resolve(file.getKey() + (gzip ? ".gz" : ".zst")), gzip ? gzip(plain) : Zstd.compress(plain));
        }
        write(path, Map.of("gpu-a/latency-100.txt", latency(0, START)));

        assertThat(read(path).batches()).isEqualTo(clean);
    }

    @Test
    void anArchiveForEachNodeStandsForItsFolder() throws IOException {
        Path path = folder.resolve("job");
        for (String host : List.of("gpu-a", "gpu-b", "gpu-c")) {
            Map<String, String> files = job();
            files.keySet().removeIf(name -> !name.startsWith(host));
            write(path.resolve(host + ".tar.gz"), gzip(tar(renamed(files, name -> name.substring(6)))));
        }

        assertThat(read(path).batches()).isEqualTo(clean);
    }

    @ParameterizedTest
    @CsvSource({"x.tar.gz", "x.zip"})
    void anArchiveMayComeOnStandardInputAndLeavesNothingBehind(String kind) throws IOException {
        Result result = Fixture.readStandardInput(pack(kind, job()), scratch);

        assertThat(result.batches())
                .isEqualTo(read(write(folder.resolve("default"), job())).batches());
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void aTruncatedArchiveGivesWhatItHoldsAndSaysSo() throws IOException {
        byte[] whole = gzip(tar(job()));

        Result result = read(write(folder.resolve("job.tgz"), Arrays.copyOf(whole, whole.length / 2)));

        assertThat(result.processes()).contains("gpu-a:100").doesNotContain("gpu-c:105");
        assertThat(result.notes()).contains("Damaged", "job.tgz");
    }

    @ParameterizedTest
    @CsvSource({"x.tar", "x.zip"})
    void namesInAnArchiveAreNeverWrittenTo(String kind) throws IOException {
        Path outside = folder.resolve("outside/latency-2.txt");
        Map<String, String> files =
                Map.of("../up/latency-1.txt", latency(0, START), outside.toString(), latency(1, START));
        Path archive = write(folder.resolve(kind), pack(kind, files));

        try (Capture capture = open(archive)) {
            assertThat(capture.reading().files()).isEqualTo(2);
            assertThat(outside).doesNotExist();
            try (var written = Files.walk(scratch)) {
                assertThat(written.filter(Files::isRegularFile)
                                .map(file -> scratch.relativize(file).toString()))
                        .hasSize(2)
                        .allMatch(name -> name.matches("laggard-capture-\\d+.\\d"));
            }
        }
    }

    @Test
    void aFileThatUnpacksOutOfAllProportionIsRefusedAndCleanedUp() {
        byte[] blanks = new byte[70 << 20];
        Arrays.fill(blanks, (byte) '\n');
        Path file = write(folder.resolve("latency-1.txt.zst"), Zstd.compress(blanks));

        assertThatThrownBy(() -> open(file))
                .isInstanceOf(UserException.class)
                .hasMessageContaining("latency-1.txt.zst unpacks to more than 250 times its size");
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void joinedXzStreamsAreReadToTheEndAndCountTowardsTheLimit() throws IOException {
        byte[] blanks = new byte[1 << 20];
        Arrays.fill(blanks, (byte) '\n');
        byte[] stream = xz(blanks, XZ_DICTIONARY_BYTES);
        byte[] joined = Bytes.concat(Collections.nCopies(80, stream).toArray(byte[][]::new));
        Path file = write(folder.resolve("latency-1.txt.xz"), joined);

        assertThatThrownBy(() -> open(file)).hasMessageContaining("unpacks to more than 250 times its size");
    }

    @Test
    void xzMayAskForTheMemoryOfItsHighestPresetAndNoMore() throws IOException {
        Path path = folder.resolve("job");
        write(path.resolve("a/latency-1.txt.xz"), xz(latency(0, START).getBytes(UTF_8), 64 << 20));
        write(path.resolve("b/latency-2.txt.xz"), xz(latency(1, START).getBytes(UTF_8), 96 << 20));

        Result result = read(path);

        assertThat(result.processes()).containsExactly("a:1");
        assertThat(result.notes()).contains("more than 65 MiB of memory", "latency-2.txt.xz");
    }

    @Test
    void layersOfPackingAreLimited() throws IOException {
        byte[] bytes = latency(0, START).getBytes(UTF_8);
        for (int i = 0; i < 7; i++) {
            bytes = gzip(bytes);
        }
        Path file = write(folder.resolve("onion.gz"), bytes);

        assertThatThrownBy(() -> open(file)).isInstanceOf(UserException.class).hasMessageContaining("6 layers");
    }

    @Test
    void otherCompressionIsNamedAsTheCause() {
        Path file = write(folder.resolve("job.tar.bz2"), "BZh91AY&SY".getBytes(UTF_8));

        assertThatThrownBy(() -> open(file)).hasMessageContaining("only gzip, zstd, xz, tar and zip");
    }

    @Test
    void aTemporaryFolderThatCannotBeMadeIsNamed() throws IOException {
        byte[] archive = zip(job());

        assertThatThrownBy(() -> Fixture.readStandardInput(archive, scratch.resolve("missing")))
                .isInstanceOf(UserException.class)
                .hasMessageContainingAll("cannot unpack into", "TMPDIR");
    }

    @ParameterizedTest
    @CsvSource({"x.tar", "x.tar.gz", "x.tar.zst", "x.tar.xz", "x.zip"})
    void noDamageToAnArchiveEscapesAsAnotherException(String kind) throws IOException {
        byte[] whole = pack(kind, Map.of("a/latency-1.txt", Fixture.collective(0, 0, START)));
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            byte[] bytes = whole.clone();
            bytes[random.nextInt(Math.min(bytes.length, 600))] = (byte) random.nextInt();
            try {
                assertThat(Fixture.readStandardInput(bytes, scratch).tally().used())
                        .isOne();
            } catch (UserException refused) {
                assertThat(refused).hasMessageContaining("standard input");
            }
        }
        assertThat(scratch).isEmptyDirectory();
    }

    private Capture open(Path path) {
        return Capture.open(List.of(path), InputStream.nullInputStream(), new Scratch(scratch));
    }

    private static byte[] pack(String name, Map<String, String> files) throws IOException {
        if (name.endsWith(".zip")) {
            return zip(files);
        }
        byte[] tar = tar(files);
        if (name.endsWith("xz")) {
            return xz(tar, XZ_DICTIONARY_BYTES);
        }
        return name.endsWith("gz") ? gzip(tar) : name.endsWith(".zst") ? Zstd.compress(tar) : tar;
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(plain);
        }
        return bytes.toByteArray();
    }

    private static byte[] xz(byte[] plain, int dictionaryBytes) throws IOException {
        LZMA2Options options = new LZMA2Options(0);
        options.setDictSize(dictionaryBytes);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new XZOutputStream(bytes, options)) {
            out.write(plain);
        }
        return bytes.toByteArray();
    }

    private static byte[] tar(Map<String, String> files) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (TarArchiveOutputStream out = new TarArchiveOutputStream(bytes)) {
            out.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (Map.Entry<String, String> file : files.entrySet()) {
                TarArchiveEntry entry = new TarArchiveEntry(file.getKey(), true);
                entry.setSize(file.getValue().length());
                entry.setModTime(0);
                out.putArchiveEntry(entry);
                out.write(file.getValue().getBytes(UTF_8));
                out.closeArchiveEntry();
            }
        }
        return bytes.toByteArray();
    }

    private static byte[] zip(Map<String, String> files) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream out = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, String> file : files.entrySet()) {
                out.putNextEntry(new ZipEntry(file.getKey()));
                out.write(file.getValue().getBytes(UTF_8));
            }
        }
        return bytes.toByteArray();
    }
}
