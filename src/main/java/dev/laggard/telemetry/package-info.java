/** What producers said, once decoded: operations in primitive columns, signals, and whose they are. */
package dev.laggard.telemetry;
