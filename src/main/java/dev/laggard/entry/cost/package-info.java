/** Prices, which turn the time that an incident lost into money. */
package dev.laggard.entry.cost;
