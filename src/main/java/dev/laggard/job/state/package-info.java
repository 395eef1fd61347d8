/** The stored forms of what flows through the graph and what it keeps, with an upgrade step for each old version. */
package dev.laggard.job.state;
