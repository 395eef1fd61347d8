/** What Track tells the judge about a process's timing. Nothing here is promised to users. */
package dev.laggard.track.internal;
