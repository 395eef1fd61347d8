/**
 * What a source or a sink must offer to be a {@code type} in a job file. To add one, implement a subtype of
 * {@link dev.laggard.job.connect.Connector} and list it in {@code job.file.Connectors}.
 */
package dev.laggard.job.connect;
