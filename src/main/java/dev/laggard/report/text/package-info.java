/** Findings and the summary of an analysis, as text for a terminal. */
package dev.laggard.report.text;
