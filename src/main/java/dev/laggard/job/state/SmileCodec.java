package dev.laggard.job.state;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.smile.databind.SmileMapper;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * Stores a value's fields, other than transient ones, as Smile (binary JSON). Field names are thus part of the stored
 * format: adding a field is safe if its initial value means "unknown", and any other change needs a new version with
 * an {@link Upgrade} from the one before. A collection comes back as its declared type says, so one that must stay
 * sorted is declared sorted.
 */
public abstract class SmileCodec<T> implements Codec<T> {
    private static final ObjectMapper MAPPER = SmileMapper.builder()
            .visibility(PropertyAccessor.ALL, Visibility.NONE)
            .visibility(PropertyAccessor.FIELD, Visibility.ANY)
            .visibility(PropertyAccessor.CREATOR, Visibility.ANY)
            .build();

    private final Class<T> type;
    private final int version;
    /** The first one leads from version 1 to 2. */
    private final List<Upgrade> upgrades;

    /** For a type whose earlier versions can be read as they are. */
    protected SmileCodec(Class<T> type, int version) {
        this.type = type;
        this.version = version;
        this.upgrades = List.of();
    }

    /** @param upgrades from version 1 to 2, from 2 to 3, and so on; each one adds a version */
    SmileCodec(Class<T> type, List<Upgrade> upgrades) {
        this.type = type;
        this.version = 1 + upgrades.size();
        this.upgrades = upgrades;
    }

    @Override
    public Class<T> type() {
        return type;
    }

    @Override
    public int version() {
        return version;
    }

    @Override
    public void write(T value, DataOutput out) throws IOException {
        byte[] bytes = MAPPER.writeValueAsBytes(value);
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    @Override
    public T read(DataInput in, int storedVersion) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        if (storedVersion > upgrades.size()) {
            return MAPPER.readValue(bytes, type);
        }
        ObjectNode stored = MAPPER.readValue(bytes, ObjectNode.class);
        upgrades.subList(storedVersion - 1, upgrades.size()).forEach(upgrade -> upgrade.apply(stored));
        return MAPPER.treeToValue(stored, type);
    }

    @Override
    public boolean isImmutable() {
        return type.isRecord();
    }
}
