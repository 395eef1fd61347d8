package dev.laggard.transport.google;

import dev.laggard.transport.internal.BatchClient;

/** A client that writes to one of Google's services. Sending and checking may throw a {@link Misconfiguration}. */
public interface Delivery<T> extends BatchClient<T> {}
