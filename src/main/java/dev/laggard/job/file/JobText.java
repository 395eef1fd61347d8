package dev.laggard.job.file;

import dev.laggard.internal.TextInput;
import dev.laggard.settings.UserException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CodingErrorAction;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;

/** A job file's text, in whichever encoding an editor saved it. */
final class JobText {
    private static final int MAX_BYTES = 1 << 20;

    private JobText() {}

    static String read(Path file) {
        if (Files.isDirectory(file)) {
            throw new UserException(file + ": is a folder; name a job file, such as jobs/kafka.yaml");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new UserException(file + ": is over 1 MiB, the limit for a job file");
            }
            return IOUtils.toString(TextInput.reader(new ByteArrayInputStream(bytes), CodingErrorAction.REPORT));
        } catch (NoSuchFileException e) {
            throw new UserException(file + ": no such file", e);
        } catch (AccessDeniedException e) {
            throw new UserException(file + ": permission denied", e);
        } catch (CharacterCodingException e) {
            throw new UserException(file + ": is not text in UTF-8 or UTF-16", e);
        } catch (IOException e) {
            throw new UserException(file + ": cannot be read: " + e.getMessage(), e);
        }
    }
}
