/** What the detector concludes, as plain values: findings, which become log entries, and gauges. */
package dev.laggard.verdict;
