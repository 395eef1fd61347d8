/**
 * Runs the graph over a finite input, such as a capture, and gives its entries in order.
 */
package dev.laggard.job.analysis;
