package dev.laggard.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextInputTest {
    private static final String TEXT = "{\"host\":\"n\u00e9-\u8282\u70b9\"}\n";

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void givesTheSameTextWithOrWithoutAMark(Charset charset) throws IOException {
        assertThat(read(TEXT.getBytes(charset), CodingErrorAction.REPORT)).isEqualTo(TEXT);
        assertThat(read(("\ufeff" + TEXT).getBytes(charset), CodingErrorAction.REPORT))
                .isEqualTo(TEXT);
        assertThat(read("\ufeff".getBytes(charset), CodingErrorAction.REPORT)).isEmpty();
    }

    @Test
    void zerosAloneAreNotUtf16() throws IOException {
        assertThat(TextInput.charset(new byte[16]).name()).isEqualTo("UTF-8");
    }

    @Test
    void badBytesAreRefusedOrReplacedAsAsked() throws IOException {
        byte[] latin1 = {'n', (byte) 0xe9, '1'};

        assertThat(read(latin1, CodingErrorAction.REPLACE)).isEqualTo("n\ufffd1");
        assertThatThrownBy(() -> read(latin1, CodingErrorAction.REPORT)).isInstanceOf(CharacterCodingException.class);
    }

    private static String read(byte[] bytes, CodingErrorAction onBadBytes) throws IOException {
        return IOUtils.toString(TextInput.reader(new ByteArrayInputStream(bytes), onBadBytes));
    }
}
