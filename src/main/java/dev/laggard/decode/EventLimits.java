package dev.laggard.decode;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import dev.laggard.decode.internal.CommaProtos.Event;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the communicators and map entries of an {@code Event} before it is parsed. The generated parser has no such
 * limits, and makes an object of each two bytes that encode an empty communicator.
 */
final class EventLimits {
    private EventLimits() {}

    static void check(byte[] event) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(event);
        in.setRecursionLimit(Limits.NESTING);
        count(in, Event.getDescriptor(), new HashMap<>());
    }

    private static void count(CodedInputStream in, Descriptor type, Map<FieldDescriptor, Integer> counts)
            throws IOException {
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
            boolean isMessage = field != null
                    && field.getType() == FieldDescriptor.Type.MESSAGE
                    && WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED;
            if (isMessage) {
                countMessage(in, field, counts);
            } else if (!in.skipField(tag)) {
                throw new IOException("A group ends that never began");
            }
        }
    }

    private static void countMessage(CodedInputStream in, FieldDescriptor field, Map<FieldDescriptor, Integer> counts)
            throws IOException {
        if (field.isRepeated()) {
            require(field, counts.merge(field, 1, Integer::sum));
        }
        int outer = in.pushLimit(in.readRawVarint32());
        // Protobuf merges the occurrences of a field that is not repeated, so their counts add up.
        count(in, field.getMessageType(), field.isRepeated() ? new HashMap<>() : counts);
        in.popLimit(outer);
    }

    private static void require(FieldDescriptor field, int count) {
        if (!field.isMapField()) {
            Limits.require(count, Limits.COMMUNICATORS, "communicators");
        } else if (field.getMessageType().getFields().get(0).getType() == FieldDescriptor.Type.STRING) {
            Limits.require(count, Limits.OPERATION_NAMES, "operation names in one communicator");
        } else {
            Limits.require(count, Limits.PEERS_OF_COMMUNICATOR, "peers in one communicator");
        }
    }
}
