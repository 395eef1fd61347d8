/** The Logging query language, run over saved entries: a parser that gives a predicate, and a search of files. */
package dev.laggard.entry.query;
