/** Folds entries and statuses into incidents, a heat map and a ranking of nodes, and writes them as one HTML page. */
package dev.laggard.report;
