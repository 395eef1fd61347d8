package dev.laggard.job.state;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SmileCodecTest {
    record First(int seconds) {}

    record Second(int age) {}

    record Third(long ageMicros) {}

    private static final List<Upgrade> STEPS = List.of(
            stored -> Upgrade.rename(stored, "seconds", "age"),
            stored -> stored.put("ageMicros", stored.remove("age").asLong() * SECOND));

    @Test
    void eachVersionGoesThroughTheStepsAfterIt() throws IOException {
        Codec<Third> codec = new SmileCodec<>(Third.class, STEPS) {};
        Third expected = new Third(7 * SECOND);

        assertThat(codec.version()).isEqualTo(3);
        assertThat(codec.read(stored(First.class, new First(7)), 1)).isEqualTo(expected);
        assertThat(codec.read(stored(Second.class, new Second(7)), 2)).isEqualTo(expected);
        assertThat(codec.read(stored(Third.class, expected), 3)).isEqualTo(expected);
    }

    private static <T> DataInput stored(Class<T> type, T value) throws IOException {
        var bytes = new ByteArrayOutputStream();
        new SmileCodec<>(type, 1) {}.write(value, new DataOutputStream(bytes));
        return new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
    }
}
