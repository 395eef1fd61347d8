package dev.laggard.job.state;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/** Stores a {@link Live} object as a {@link SmileCodec} would store the object itself. For keyed state only. */
abstract class LiveCodec<T> implements Codec<Live<T>> {
    private final Codec<T> content;

    LiveCodec(Class<T> type, List<Upgrade> upgrades) {
        content = new SmileCodec<>(type, upgrades) {};
    }

    @Override
    @SuppressWarnings("unchecked")
    public Class<Live<T>> type() {
        return (Class<Live<T>>) (Class<?>) Live.class;
    }

    @Override
    public int version() {
        return content.version();
    }

    @Override
    public void write(Live<T> value, DataOutput out) throws IOException {
        out.write(value.stored(content));
    }

    @Override
    public Live<T> read(DataInput in, int version) throws IOException {
        return new Live<>(content.read(in, version));
    }

    @Override
    public boolean isImmutable() {
        return false;
    }

    @Override
    public Live<T> copy(Live<T> value) throws IOException {
        return value.handOver(content);
    }
}
