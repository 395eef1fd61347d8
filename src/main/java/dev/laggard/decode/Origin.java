package dev.laggard.decode;

import dev.laggard.telemetry.Source;

/**
 * Whose the lines of one file or message are: its place or headers, as changed by the SOURCE lines read so far. It is
 * all that a reader must keep for each open file.
 */
public final class Origin {
    private final Identity base;
    private Identity declared = Identity.NONE;
    private boolean shipped;
    private Identity current;
    private Source source;

    /** Starts a file whose place suggests this source. A line that names a node replaces the place's node. */
    public Origin(Source place) {
        this(Identity.ofPlace(place));
    }

    Origin(Identity base) {
        this.base = base;
        this.current = base;
        this.source = base.toSource();
    }

    /** The source of lines that name none themselves. It is the same object until a SOURCE line changes it. */
    public Source source() {
        return source;
    }

    Identity current() {
        return current;
    }

    /** Whether a shipper's SOURCE line, one with a {@code file_id}, is in force. */
    boolean isShipped() {
        return shipped;
    }

    /** After a shipper's SOURCE line, one without a {@code file_id} is data from the shipped file, and only adds. */
    void declare(Identity identity, boolean hasFileId) {
        Identity next = shipped && !hasFileId ? declared.completedBy(identity) : identity;
        Identity resolved = next.over(base);
        if (!resolved.namesNode()) {
            throw new Rejection("a SOURCE line needs an instance_id or a host");
        }
        declared = next;
        shipped |= hasFileId;
        current = resolved;
        source = resolved.toSource();
    }

    /** An unreadable SOURCE line ends the one in force, so that the lines after it are not laid to another node. */
    void refuse(boolean hasFileId) {
        if (shipped && !hasFileId) {
            return;
        }
        declared = Identity.NONE;
        shipped = false;
        current = base;
        source = base.toSource();
    }
}
