package dev.laggard.judge.internal.model;

import org.jspecify.annotations.Nullable;

/** What a job keeps between comparisons of its ranks and links. */
public final class StragglerState {
    public final LinkBaseline links = new LinkBaseline();
    /** When ranks were last compared. */
    public long comparedAt;

    public @Nullable LostTime toll;
}
