/**
 * Turns bytes into telemetry, or into a cause for rejecting them. No input makes it throw.
 *
 * <p>{@link dev.laggard.decode.LineDecoder} reads one line, and {@link dev.laggard.decode.MessageDecoder} a broker's
 * message. {@code Identity} decides whose a line is. {@code Limits} and {@code Range} bound all that comes out.
 */
package dev.laggard.decode;
