/**
 * Turns bytes into telemetry, or into a cause for rejecting them. No input makes it throw.
 *
 * <p>{@link dev.laggard.decode.LineDecoder} reads one line, and {@link dev.laggard.decode.MessageDecoder} a broker's
 * message. CoMMA's usual lines take {@code FastPath}. Any other is parsed by Jackson and read by the first {@code
 * LineFormat} that matches, which is where a new input is added. {@code Identity} decides whose a line is, and {@code
 * Limits} and {@code Range} bound all that comes out.
 */
package dev.laggard.decode;
