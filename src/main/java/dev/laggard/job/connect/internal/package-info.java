/**
 * What sinks share. Nothing here is promised to other programs.
 */
package dev.laggard.job.connect.internal;
