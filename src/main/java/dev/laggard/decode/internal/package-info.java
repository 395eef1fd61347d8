/** The classes that the build generates from schemas/heartbeat.proto. Nothing here is a public interface. */
package dev.laggard.decode.internal;
